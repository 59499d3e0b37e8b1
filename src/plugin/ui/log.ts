import type { EngineInterface } from 'claude-code'
import { ignore } from '../../shared/problem.ts'
import { stateFolder } from '../../store/paths.ts'
import { updateFile } from '../client/files.ts'
import { afterPause } from '../client/pause.ts'
import type { State } from '../state.ts'
import { tell } from './tell.ts'

const LOG_CHARACTERS = 128 * 1024

const waiting: string[] = []
let flushed = Promise.resolve()
const noticed = new Set<string>()

export const causeOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).replace(/^carryover: /, '')

async function flush($: EngineInterface, state: State): Promise<void> {
  const lines = waiting.splice(0)
  const session = (await $.session.id()).slice(0, 8)
  const added = await $.session.redact(lines.map((line) => `${line.replace(' ', ` ${session} `)}\n`).join(''))
  const file = `${stateFolder(state.configFolder)}/log.txt`
  await updateFile($, file, LOG_CHARACTERS * 4, (old) => {
    const whole = old + added
    return whole.length > LOG_CHARACTERS
      ? whole.slice(whole.indexOf('\n', whole.length - LOG_CHARACTERS / 2) + 1)
      : whole
  })
}

/** Records a decision, off the caller's time. A log that cannot be written stops nothing. */
export function log($: EngineInterface, state: State, line: string): void {
  if (waiting.push(`${new Date().toISOString()} ${line.replace(/\s+/g, ' ').slice(0, 1000)}`) > 1) return
  flushed = Promise.all([flushed, afterPause()])
    .then(() => flush($, state))
    .catch(ignore)
  $.session.waitUntil(flushed)
}

/** Tells the user something that waits for their attention, and logs it. */
export async function alert($: EngineInterface, state: State, text: string): Promise<void> {
  log($, state, text)
  await tell($, { kind: 'attention', text })
}

/** For a cause that stays, such as a bad option: once is enough. */
export async function alertOnce($: EngineInterface, state: State, text: string): Promise<void> {
  if (noticed.has(text)) return
  noticed.add(text)
  await alert($, state, text)
}
