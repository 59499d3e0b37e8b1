import { sandboxLack } from './requirements.ts'

export default function announce(): void {
  const lack = sandboxLack()
  if (lack && process.env.CI) throw new Error(`The real-client tests must run in CI. ${lack}`)
  if (lack) console.warn(`Skipping the tests that run the real Claude Code. ${lack}`)
}
