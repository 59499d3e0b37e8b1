// A hook is cut off after some seconds of its own time, and awaiting another hook's work counts as its own. Time in a
// call on `$` does not. So a hook waits for a draft by calling a second hook of ours, which holds each call a while.
import type { EngineInterface } from 'claude-code'
import type { State } from './state.ts'

const HOLD_MS = 2000
const BLIND_HOLD_MS = 50

export async function hold($: EngineInterface, state: State): Promise<void> {
  // After a reload the caller can be the old copy, whose work this one does not know.
  const pause = $.clock.sleep(state.awaited ? HOLD_MS : BLIND_HOLD_MS).catch(() => {})
  await Promise.race([state.awaited ?? pause, pause])
}

/** The work's result, or undefined once the signal has aborted. */
export async function waitFor<Result>(
  $: EngineInterface,
  state: State,
  work: Promise<Result>,
  signal?: AbortSignal,
): Promise<Result | undefined> {
  let result: Result | undefined
  const settled = work.then((value) => {
    result = value
  })
  state.awaited = Promise.race([settled, new Promise<void>((resolve) => signal?.addEventListener('abort', resolve))])
  await Promise.resolve()
  while (result === undefined && !signal?.aborted) await $.env.get('CARRYOVER_WAIT')
  return result
}
