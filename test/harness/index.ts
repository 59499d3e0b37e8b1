import { describe, onTestFinished } from 'vitest'
import { type Arrangement, Developer } from './developer.ts'
import { hasTwoUsers, isOnPath, sandboxLack } from './requirements.ts'
import { Sandbox, type SandboxOptions } from './sandbox.ts'

export { type Developer, gate, handoffIn, SESSION, sectionOf } from './developer.ts'
export * from './replies.ts'
export { VERSIONS } from './requirements.ts'
export { PLUGIN_DIR, type Sandbox } from './sandbox.ts'
export * from './stories.ts'
export { openTerminal, until } from './terminal.ts'

/** A new machine that is thrown away when the test ends. */
export async function newMachine(options?: SandboxOptions): Promise<Sandbox> {
  const box = await Sandbox.open(options)
  onTestFinished(() => box.close())
  return box
}

/** A developer on a new machine. A concurrent test passes its own `onTestFinished`. */
export async function newDeveloper(arrangement: Arrangement = {}, whenDone = onTestFinished): Promise<Developer> {
  const box = await Sandbox.open(arrangement)
  whenDone(() => box.close())
  return new Developer(box, arrangement)
}

const lacksSandbox = sandboxLack() !== undefined

/**
 * A `describe` for tests in the sandbox. `needs` names programs, or `root` for tests with two users.
 * Where something is missing they skip and say what; in CI they fail.
 */
export function inSandbox(title: string, body: () => void, needs: string[] = []): void {
  const missing = needs.filter((need) => (need === 'root' ? !hasTwoUsers : !isOnPath(need)))
  if (missing.length > 0) {
    const fixes = missing.map((need) => (need === 'root' ? 'run as root' : `install ${need}`))
    const line = `To run "${title}", ${fixes.join(' and ')}.`
    if (process.env.CI) throw new Error(line)
    console.warn(line)
  }
  describe.skipIf(lacksSandbox || missing.length > 0)(title, body)
}
