// A hook is cut off after some seconds of its own time, and awaiting another hook's work counts as its own. Time in a
// call on `$` does not. So a hook waits by calling a second hook of ours, which holds each call a while.

import type { EngineInterface } from 'claude-code'
import { ignore } from '../../shared/problem.ts'

const HOLD_MS = 2000
const BLIND_HOLD_MS = 50

let awaited: Promise<unknown> | undefined

export async function hold($: EngineInterface): Promise<void> {
  // After a reload the caller can be the old copy, whose work this one does not know.
  const pause = $.clock.sleep(awaited ? HOLD_MS : BLIND_HOLD_MS).catch(ignore)
  await Promise.race([awaited ?? pause, pause])
}

/** The result of work that never rejects, or undefined once the time is up or the signal has aborted. */
export async function waitFor<Result>(
  $: EngineInterface,
  work: Promise<Result>,
  limitMs: number,
  signal?: AbortSignal,
): Promise<Result | undefined> {
  const deadline = Date.now() + limitMs
  let result: Result | undefined
  const settled = work.then((value) => {
    result = value
  })
  awaited = Promise.race([settled, new Promise<void>((resolve) => signal?.addEventListener('abort', resolve))])
  await Promise.resolve()
  while (result === undefined && !signal?.aborted && Date.now() < deadline) {
    const began = Date.now()
    await $.env.get('CARRYOVER_WAIT')
    // Outside a hook there is no budget, and the client keeps the call from our own hooks.
    if (result === undefined && Date.now() - began < BLIND_HOLD_MS / 2) await $.clock.sleep(BLIND_HOLD_MS)
  }
  return result
}
