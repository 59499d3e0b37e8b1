import type { EngineInterface } from 'claude-code'

const PIECE_BYTES = 2 * 1024 * 1024
const OVERLAP_BYTES = 100
/** In anything that was said the quotes would be escaped, so only the client's own row matches. */
const GOAL_STATUS = /"type":"goal_status","met":(true|false)/g

/** The client ends a goal without a word in the conversation. Only the transcript's file records it. */
export async function isGoalMet($: EngineInterface, transcript: string): Promise<boolean> {
  const size = (await $.fs.stat(transcript).catch(() => undefined))?.size ?? 0
  for (let end = size; end > 0; end -= PIECE_BYTES) {
    const offset = Math.max(0, end - PIECE_BYTES)
    const piece = await $.fs.read(transcript, { offset, length: end - offset + OVERLAP_BYTES })
    const met = [...piece.matchAll(GOAL_STATUS)].at(-1)?.[1]
    if (met) return met === 'true'
  }
  return false
}
