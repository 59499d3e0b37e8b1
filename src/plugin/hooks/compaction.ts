// The events of a compaction.
import type { EngineInterface, Next, On, SessionCompactInput, SessionCompactResult } from 'claude-code'
import { measuredSize } from '../client/conversation.ts'
import { answerRefused, answerSummary } from '../compaction/answer.ts'
import { compact, compactionAsking, summaryRow, unmarked, withHandoff } from '../compaction/compaction.ts'
import { noteFailedLoop } from '../draft/writers.ts'
import { gatherAhead } from '../facts/ahead.ts'
import { advanceRequest } from '../request/request.ts'
import { isOn, type State } from '../state.ts'
import { isEarlyFor, noteRefused } from '../subagent.ts'
import { heldBy } from '../transfer/machine.ts'
import { advanceTransfer, startFresh } from '../transfer/transfer.ts'
import { mayStartFresh } from './steps.ts'

export async function onCompact(
  $: EngineInterface,
  state: State,
  e: SessionCompactInput,
  next: Next<'session.compact'>,
): Promise<SessionCompactResult> {
  if (!isOn(state)) return next(e)
  if (e.agentId) {
    const isEarly = e.trigger === 'auto' && (await isEarlyFor($, state, e.agentId, e.messages))
    return isEarly ? { skip: "The subagent is below its own model's threshold." } : next(e)
  }
  if (e.trigger === 'precompute') return { skip: 'Carryover writes a brief instead.' }
  const { request } = state
  if (e.trigger === 'manual' && request.is === 'served')
    return { skip: 'The handoff was made ahead of the queued prompt.' }
  if (state.mode === 'fresh-session' && e.trigger === 'auto') {
    const isStarted =
      heldBy(state.transfer) ||
      ((await mayStartFresh($, state, await measuredSize($))) && (await startFresh($, state, next.signal)))
    if (isStarted) return { skip: 'Carryover is starting a fresh session instead.' }
  }
  const result = await compact($, state, { e, next }, 'focus' in request ? request : undefined)
  if (result.skip !== undefined) return result
  advanceTransfer(state, { is: 'left' })
  await advanceRequest($, state, { is: 'compacted' })
  return result
}

/** What it takes to answer the client's request for a summary. */
export function hookSummary(on: On, state: State): void {
  // Every request of the client comes by here. All but that one are passed on untouched, and their bodies are not read.
  on('http.fetch', async ($, e, next) => {
    const { url, init } = e
    const compaction = next.origin.plugin === 'engine' ? compactionAsking(init?.body) : undefined
    const body = compaction ? String(init?.body) : ''
    const answer = compaction && (await answerSummary($, state, compaction, url, body))
    if (answer) return { value: answer }
    const agentId = init?.headers?.['x-claude-code-agent-id']
    const sending = next(e)
    if (!agentId && !compaction) void gatherAhead($, state)
    const sent = await sending
    const response = sent.value
    if (!response || response.ok) return sent
    if (agentId && [400, 413].includes(response.status)) noteRefused(agentId)
    const second = compaction && (await answerRefused($, state, compaction, { url, body }, response))
    return second ? { value: second } : sent
  })
  on('classic.PreCompact', (_$, e, next) => next({ ...e, custom_instructions: unmarked(e.custom_instructions) }))
  on('classic.PostCompact', (_$, e, next) => next({ ...e, compact_summary: withHandoff(e.compact_summary) }))
  on('classic.StopFailure', (_$, e, next) => {
    if (e.agent_id) noteFailedLoop(e.agent_id)
    return next(e)
  })
  on('session.append', { door: 'compaction', message: { type: 'user' } }, (_$, e, next) => {
    const [first, ...rest] = e.message.content
    const text = !e.agentId && first?.type === 'text' && summaryRow(String(first.text))
    return next(text ? { ...e, message: { ...e.message, content: [{ type: 'text', text }, ...rest] } } : e)
  })
}
