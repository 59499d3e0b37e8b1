import { writeFileSync } from 'node:fs'

/** Prints a short text without setting up `process.stdout`, which takes 5 ms. */
export function printAtOnce(text: string): void {
  try {
    writeFileSync(1, text)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error
  }
}
