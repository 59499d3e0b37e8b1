// Makes the handoff that answers a compaction's request for a summary, or says why the request is sent on.
import type { EngineInterface, HttpResponse, SessionCompactInput } from 'claude-code'
import { asSummary } from '../../handoff/conversation/envelope.ts'
import { type Exchange, lastStepOf } from '../../handoff/conversation/exchange.ts'
import { tokensOfExchanges } from '../../handoff/conversation/sizes.ts'
import { paragraphs } from '../../handoff/markdown.ts'
import { BURST_TOKENS } from '../../handoff/message/burst.ts'
import { isBinaryStream, NOT_FOUND, replyOf, steeringIn, tailLeftOutOf } from '../client/summary-request.ts'
import { expectSteering } from '../draft/draft.ts'
import type { Attempt, Written } from '../draft/machine.ts'
import type { FallbackReason } from '../evidence.ts'
import type { Facts } from '../facts/gather.ts'
import { type BriefWanted, briefNow, draftFor, type Form, type Made, makeHandoff, obtainBrief } from '../pipeline.ts'
import type { State } from '../state.ts'
import { alert, causeOf } from '../ui/log.ts'
import { tell } from '../ui/tell.ts'

/** The client tries a failed request again. After this many failures it is unlikely to succeed. */
const MOST_FAILURES = 3

export type Outcome =
  | { is: 'unasked' }
  | { is: 'answered'; made: Made; usage: Written['usage'] }
  | { is: 'sent-on'; reason: FallbackReason; cause: string; failures: number; mayAskHaiku: boolean }

/** One compaction of the main conversation, while the client runs it. */
export interface Compaction {
  mark: string
  /** What the user or a command gave, without the mark. */
  instructions?: string
  wanted: BriefWanted
  facts: Promise<Facts>
  isTailClipped: boolean
  outcome: Outcome
}

export function formOf({ isTailClipped }: Compaction, exchanges: readonly Exchange[], length: number): Form {
  const tokens = isTailClipped ? BURST_TOKENS : tokensOfExchanges(lastStepOf(exchanges))
  return { mode: 'in-place', tail: { length, tokens }, isTailClipped }
}

export const sentOn = (reason: FallbackReason, cause: string, mayAskHaiku = false): Outcome => ({
  is: 'sent-on',
  reason,
  cause,
  failures: 0,
  mayAskHaiku,
})

/** Makes the handoff from the brief that `writer` gives. It never rejects. */
async function attemptHandoff(
  $: EngineInterface,
  state: State,
  compaction: Compaction,
  body: string,
  writer?: 'haiku',
): Promise<Outcome> {
  let reason: FallbackReason = 'error'
  try {
    const facts = await compaction.facts
    const { exchanges } = facts.conversation
    const form = formOf(compaction, exchanges, tailLeftOutOf(body, exchanges))
    const steering = steeringIn(body, compaction.mark) || undefined
    if (!compaction.wanted.isAsked) expectSteering(steering)
    const wanted = { ...compaction.wanted, focus: paragraphs(compaction.instructions, steering) || undefined }
    const attempt: Attempt = await (writer
      ? briefNow($, state, writer, facts, wanted)
      : obtainBrief($, state, facts, form, wanted))
    if ('failure' in attempt)
      return sentOn(
        'writer-failed',
        `no brief was written (${attempt.failure})`,
        !writer && state.options.writer === 'fork',
      )
    wanted.signal?.throwIfAborted()
    reason = 'not-saved'
    return { is: 'answered', made: await makeHandoff($, state, facts, form, attempt.brief), usage: attempt.usage }
  } catch (error) {
    return sentOn(reason, causeOf(error))
  }
}

/**
 * The client shows its requests to no plugin that a policy appends from a git marketplace. There a draft is made into
 * the handoff beforehand. No other brief is written, since a PreCompact hook may yet block the compaction.
 */
export async function handoffAhead(
  $: EngineInterface,
  state: State,
  compaction: Compaction,
  e: SessionCompactInput,
): Promise<Outcome> {
  const facts = await compaction.facts
  const { exchanges } = facts.conversation
  const isMidStep = e.messages.findLast(({ role }) => role === 'assistant')?.toolUses.length
  const form = formOf(compaction, exchanges, isMidStep ? lastStepOf(exchanges).length : 0)
  const draft = await draftFor($, state, facts, form, { ...compaction.wanted, focus: compaction.instructions })
  if (!draft || 'failure' in draft) return { is: 'unasked' }
  return { is: 'answered', made: await makeHandoff($, state, facts, form, draft.brief), usage: draft.usage }
}

/** The answer to the request, or undefined to send it on as it is. */
export async function answerSummary(
  $: EngineInterface,
  state: State,
  compaction: Compaction,
  url: string,
  body: string,
): Promise<HttpResponse | undefined> {
  if (compaction.outcome.is === 'unasked') {
    if (state.draft.is !== 'ready' || compaction.wanted.isAsked)
      void tell($, { kind: 'step', mode: 'in-place', step: 'brief' })
    compaction.outcome = await attemptHandoff($, state, compaction, body)
  }
  if (compaction.outcome.is !== 'answered') return undefined
  return isBinaryStream(url) ? NOT_FOUND : replyOf(asSummary(compaction.outcome.made.message), url, body)
}

/** The API has refused the request that was sent on. Once the client would give up, Haiku is the last writer. */
export async function answerRefused(
  $: EngineInterface,
  state: State,
  compaction: Compaction,
  { url, body }: { url: string; body: string },
  { status, headers }: HttpResponse,
): Promise<HttpResponse | undefined> {
  const { outcome } = compaction
  if (outcome.is !== 'sent-on' || !outcome.mayAskHaiku) return undefined
  const mayPass = headers['x-should-retry'] !== 'false' && (status >= 500 || status === 429)
  if (mayPass && ++outcome.failures < MOST_FAILURES) return undefined
  compaction.outcome = await attemptHandoff($, state, compaction, body, 'haiku')
  if (compaction.outcome.is !== 'answered') return undefined
  await alert(
    $,
    state,
    `Haiku wrote the brief from a digest: ${outcome.cause}, and the API answered ${status} to Claude Code's own request.`,
  )
  return answerSummary($, state, compaction, url, body)
}
