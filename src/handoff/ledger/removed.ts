// What a conversation no longer shows, and its transcript still does.
import { type Call, callsIn, type Exchange, isReply, keyOf } from '../conversation/exchange.ts'
import { isInDoubt } from './words.ts'

/**
 * Whether the conversation alone cannot continue the ledger: Claude Code summarized a part of it, the ledger of its
 * handoff is gone, or only the transcript can say who rejected a call. The ordinary handoff reads no transcript.
 * `counted` is the reference of the previous handoff, where its ledger is whole.
 */
export const needsTranscript = (exchanges: readonly Exchange[], counted?: string): boolean =>
  exchanges.some((one) => one.kind === 'recap' && !(one.reference && counted)) || callsIn(exchanges).some(isInDoubt)

/** The transcript from the handoff `counted`, then whatever has not been written to it yet. */
export function withRemoved(live: readonly Exchange[], recorded: readonly Exchange[], counted?: string): Exchange[] {
  const start = counted ? recorded.findIndex((one) => one.kind === 'recap' && one.reference === counted) : 0
  const calls = new Map(callsIn(live).map((call) => [call.id, call]))
  // A live call has its tool's whole record, and a result that may not be written yet.
  const merged = (call: Call): Call => {
    const own = calls.get(call.id)
    return own ? { ...own, record: { ...call.record, ...own.record } } : call
  }
  const written = new Set(recorded.map(keyOf))
  return [
    ...recorded.slice(Math.max(0, start)).map((one) => (isReply(one) ? { ...one, calls: one.calls.map(merged) } : one)),
    ...live.slice(live.findLastIndex((one) => written.has(keyOf(one))) + 1),
  ]
}
