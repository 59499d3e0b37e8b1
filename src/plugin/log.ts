import type { EngineInterface } from 'claude-code'
import { stateFolder } from '../handoff/locations.ts'
import { tell } from './panel/tell.ts'
import type { State } from './state.ts'
import { mask } from './store/mask.ts'

const LOG_CHARACTERS = 128 * 1024
const WRITE_TRIES = 5

export const causeOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).replace(/^carryover: /, '')

async function flush($: EngineInterface, state: State): Promise<void> {
  if (state.log.lines.length === 0) return
  const lines = state.log.lines.splice(0)
  const session = (await $.session.id()).slice(0, 8)
  const added = await mask($, lines.map((line) => `${line.replace(' ', ` ${session} `)}\n`).join(''))
  const file = `${stateFolder(state.configFolder)}/log.txt`
  // Other sessions write the same file, and the client has no append.
  for (let tries = 0; tries < WRITE_TRIES; tries++) {
    const stat = await $.fs.stat(file).catch(() => undefined)
    const whole = (stat && stat.size <= LOG_CHARACTERS * 4 ? await $.fs.read(file) : '') + added
    const kept =
      whole.length > LOG_CHARACTERS ? whole.slice(whole.indexOf('\n', whole.length - LOG_CHARACTERS / 2) + 1) : whole
    if ((await $.fs.write(file, kept, { ifVersion: stat?.version ?? 0 })).isSet) return
  }
}

/** Records a decision, off the caller's time. A log that cannot be written stops nothing. */
export function log($: EngineInterface, state: State, line: string): void {
  state.log.lines.push(`${new Date().toISOString()} ${line.replace(/\s+/g, ' ').slice(0, 1000)}`)
  state.log.written = state.log.written.then(() => flush($, state)).catch(() => {})
  $.session.waitUntil(state.log.written)
}

/** Tells the user something that waits for their attention, and logs it. */
export async function alert($: EngineInterface, state: State, text: string): Promise<void> {
  log($, state, text)
  await tell($, { kind: 'attention', text })
}

/** For a cause that stays, such as a bad option: once is enough. */
export async function alertOnce($: EngineInterface, state: State, text: string): Promise<void> {
  if (state.noticed.has(text)) return
  state.noticed.add(text)
  await alert($, state, text)
}
