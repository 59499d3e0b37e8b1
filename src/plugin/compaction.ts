// A handoff in place. The client runs its own compaction, and Carryover answers its request for a summary.
import type { EngineInterface, HttpResponse, Next, SessionCompactInput, SessionCompactResult } from 'claude-code'
import type { Brief } from '../handoff/brief/brief.ts'
import { asSummary, inFrame } from '../handoff/conversation/envelope.ts'
import { callsIn, type Exchange, isReply } from '../handoff/conversation/exchange.ts'
import type { Conversation } from '../handoff/conversation/read.ts'
import { tokensOfExchanges } from '../handoff/conversation/sizes.ts'
import { paragraphs } from '../handoff/markdown.ts'
import { BURST_TOKENS, withBurstClipped } from '../handoff/message/burst.ts'
import { conversationNow } from './client/conversation.ts'
import { beginPause } from './client/pause.ts'
import { isBinaryStream, NOT_FOUND, newMark, replyOf, steeringIn, tailLeftOutOf } from './client/summary-request.ts'
import { openContext, repliesObserved, resetContext } from './context.ts'
import { expectSteering } from './draft/draft.ts'
import type { Attempt, Written } from './draft/machine.ts'
import { type FallbackReason, recordFallback } from './evidence.ts'
import { factsAhead } from './facts/ahead.ts'
import { type Facts, gather } from './facts/gather.ts'
import {
  type BriefWanted,
  briefNow,
  draftFor,
  type Form,
  type Made,
  makeHandoff,
  makeUnsaved,
  obtainBrief,
} from './pipeline.ts'
import { registerRecall } from './recall.ts'
import type { State } from './state.ts'
import { abandon } from './store/keep.ts'
import { forgetThreshold, settleThreshold } from './threshold.ts'
import { alert, causeOf, log } from './ui/log.ts'
import { tell } from './ui/tell.ts'

/** What must be left below the client's own threshold beside a tail, for the message and the next steps. */
const BESIDE_TAIL_TOKENS = 26_000
/** The client tries a failed request again. After this many failures it is unlikely to succeed. */
const MOST_FAILURES = 3

type Outcome =
  | { is: 'unasked' }
  | { is: 'answered'; made: Made; usage: Written['usage'] }
  | { is: 'sent-on'; reason: FallbackReason; cause: string; failures: number; mayAskHaiku: boolean }

/** One compaction of the main conversation, while the client runs it. */
interface Compaction {
  mark: string
  /** What the user or a command gave, without the mark. */
  instructions?: string
  wanted: BriefWanted
  facts: Promise<Facts>
  isTailClipped: boolean
  outcome: Outcome
}

/** For a request that we cannot answer, when the handoff is made already. What a PreCompact hook prints follows it. */
const ONE_LINE =
  'The summary has been written already, and will be added to yours. Answer only <summary>The handoff follows.</summary>, adding nothing but what any further instructions below ask for.'

let hasHeardRequest = false
let running: Compaction | undefined
/** The summary's row of the last compaction: as the client made it, and as it is to be stored. */
let unstored: { framed: string; row: string } | undefined

const lastStepOf = (exchanges: readonly Exchange[]): readonly Exchange[] =>
  exchanges.slice(Math.max(0, exchanges.findLastIndex(isReply)))

function formOf({ isTailClipped }: Compaction, exchanges: readonly Exchange[], length: number): Form {
  const tokens = isTailClipped ? BURST_TOKENS : tokensOfExchanges(lastStepOf(exchanges))
  return { mode: 'in-place', tail: { length, tokens }, isTailClipped }
}

const sentOn = (reason: FallbackReason, cause: string, mayAskHaiku = false): Outcome => ({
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

/** The running compaction, if this request of the client's is for its summary. */
export function compactionAsking(body: unknown): Compaction | undefined {
  hasHeardRequest = true
  return running && typeof body === 'string' && body.includes(running.mark) ? running : undefined
}

/**
 * The client shows its requests to no plugin that a policy appends from a git marketplace. There a draft is made into
 * the handoff beforehand. No other brief is written, since a PreCompact hook may yet block the compaction.
 */
async function handoffAhead(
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

/** What PostCompact hooks are told: the handoff, also where the model wrote the one line before it. */
export function withHandoff(summary: string): string {
  const message = running?.outcome.is === 'answered' ? running.outcome.made.message : ''
  return summary.includes(message) ? summary : paragraphs(summary, message)
}

/** The answer to that request, or undefined to send it on as it is. */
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

/** What PreCompact hooks are told of the instructions: the same as without us. */
export const unmarked = (instructions: string | null): string | null =>
  running && instructions?.includes(running.mark) ? (running.instructions ?? null) : instructions

/** The text to store for a summary's row, where it is that of our compaction. */
export const summaryRow = (framed: string): string | undefined =>
  unstored?.framed.trim() === framed.trim() ? unstored.row : undefined

/** The client's own summary stands as the brief. The ledger is added even where no file can be written. */
async function addLedger($: EngineInterface, state: State, compaction: Compaction, summary: string): Promise<Made> {
  const facts = await compaction.facts
  const { exchanges } = facts.conversation
  const form = formOf(compaction, exchanges, lastStepOf(exchanges).length)
  const brief: Brief = {
    text: summary,
    writer: 'built-in',
    seenUpTo: exchanges.length,
    unseen: 0,
    tokens: facts.numbers.now,
  }
  return makeHandoff($, state, facts, form, brief).catch(() => makeUnsaved(state, facts, form, brief))
}

async function finish(
  $: EngineInterface,
  state: State,
  compaction: Compaction,
  summary: string,
  began: number,
): Promise<void> {
  const outcome =
    compaction.outcome.is === 'unasked'
      ? sentOn('not-answered', 'its request never reached Carryover')
      : compaction.outcome
  if (outcome.is === 'sent-on') {
    recordFallback($, outcome.reason)
    const news = `Claude Code wrote its own summary, and the ledger is added: ${outcome.cause}.`
    if (outcome.reason === 'not-answered' && !hasHeardRequest) log($, state, news)
    else await alert($, state, news)
  }
  const isAnswered = outcome.is === 'answered'
  const made = isAnswered ? outcome.made : await addLedger($, state, compaction, summary)
  // The client has changed the blank lines and tags of our answer.
  unstored = { framed: summary, row: isAnswered ? inFrame(summary, made.message) : paragraphs(summary, made.message) }
  const { exchanges } = (await compaction.facts).conversation
  await openContext($, state, {
    ...made,
    exchanges,
    pauseMs: Date.now() - began,
    usage: isAnswered ? outcome.usage : undefined,
  })
}

/** The messages with a burst of results clipped, where the last step would not fit the new context. */
async function clippedIfNeeded(
  $: EngineInterface,
  state: State,
  { messages }: SessionCompactInput,
  reading: Promise<Conversation>,
): Promise<SessionCompactInput['messages'] | undefined> {
  const [{ exchanges }, threshold] = await Promise.all([reading, settleThreshold($, state)])
  const ids = new Set(callsIn(lastStepOf(exchanges)).map(({ id }) => id))
  const below = (tokens: number) => withBurstClipped(messages, ids, tokens - threshold.overhead - BESIDE_TAIL_TOKENS)
  if (!below(threshold.tokens)) return undefined
  // The client lowers its own threshold some time after its start, so it is asked again.
  await forgetThreshold($)
  const { own, tokens } = await settleThreshold($, state)
  return below(Math.max(own, tokens))
}

/** Runs the client's compaction with our mark on its request. Its result is passed on as it is. */
export async function compact(
  $: EngineInterface,
  state: State,
  { e, next }: { e: SessionCompactInput; next: Next<'session.compact'> },
  asked?: { focus: string },
): Promise<SessionCompactResult> {
  const [began, endPause] = [Date.now(), beginPause($)]
  log($, state, `Compaction (${e.trigger}) of ${e.messages.length} messages.`)
  const known = factsAhead($, state, e.messages)
  const reading = known?.then(({ conversation }) => conversation) ?? conversationNow($, e.messages)
  // The reply that crossed the threshold may be about to start a draft.
  const facts = Promise.all([known ?? gather($, state, reading), repliesObserved()]).then(([found]) => found)
  for (const work of [facts, reading]) work.catch(() => {})
  const [clipped] = await Promise.all([
    known ? undefined : clippedIfNeeded($, state, e, reading).catch(() => undefined),
    registerRecall($),
  ])
  const compaction: Compaction = {
    mark: newMark(),
    instructions: e.instructions || asked?.focus || undefined,
    wanted: { isAsked: Boolean(asked) || e.trigger !== 'auto', signal: next.signal },
    facts,
    isTailClipped: Boolean(clipped),
    outcome: { is: 'unasked' },
  }
  running = compaction
  let result: SessionCompactResult | undefined
  try {
    if (!hasHeardRequest && state.context.growth.length > 0)
      compaction.outcome = await handoffAhead($, state, compaction, e).catch((): Outcome => ({ is: 'unasked' }))
    const instructions = paragraphs(
      compaction.instructions,
      compaction.outcome.is === 'answered' && ONE_LINE,
      compaction.mark,
    )
    result = await next({ ...e, instructions, messages: clipped ?? e.messages })
    return result
  } finally {
    running = undefined
    if (result?.messages) {
      await finish($, state, compaction, result.messages[0]?.text ?? '', began).catch(async (error) => {
        resetContext($, state)
        await alert($, state, `The ledger could not be added to the summary: ${causeOf(error)}.`)
        await tell($, { kind: 'stopped' })
      })
    } else {
      if (compaction.outcome.is === 'answered') await abandon($, state, compaction.outcome.made.saved)
      await tell($, { kind: 'stopped' })
    }
    endPause()
  }
}
