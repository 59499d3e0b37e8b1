// The pause: from the start of a compaction until the next request has gone out. Work that can wait keeps out of it.
import type { EngineInterface } from 'claude-code'

/** By then the client has stored the new context and sent its next request. */
const TRAILING_MS = 150
/** A pause that lasts longer is waiting for a model, and the client is idle. */
const LONGEST_MS = 1000

let over: Promise<unknown> = Promise.resolve()

export const afterPause = (): Promise<unknown> => over

/** Gives the function to call when the compaction has ended. */
export function beginPause($: EngineInterface): () => void {
  const { promise, resolve } = Promise.withResolvers<void>()
  over = promise
  $.clock.after(LONGEST_MS, resolve)
  return () => void $.clock.after(TRAILING_MS, resolve)
}
