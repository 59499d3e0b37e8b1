export function run(): never {
  throw new Error('Not built yet.')
}
