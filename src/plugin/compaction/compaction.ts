// A handoff in place. The client runs its own compaction, and Carryover answers its request for a summary.

import type { EngineInterface, Next, SessionCompactInput, SessionCompactResult } from 'claude-code'
import type { Brief } from '../../handoff/brief/brief.ts'
import { inFrame } from '../../handoff/conversation/envelope.ts'
import { callsIn, lastStepOf } from '../../handoff/conversation/exchange.ts'
import type { Conversation } from '../../handoff/conversation/read.ts'
import { paragraphs } from '../../handoff/markdown.ts'
import { withBurstClipped } from '../../handoff/message/burst.ts'
import { ignore } from '../../shared/problem.ts'
import { conversationNow } from '../client/conversation.ts'
import { beginPause } from '../client/pause.ts'
import { newMark } from '../client/summary-request.ts'
import { openContext, repliesObserved, resetContext } from '../context.ts'
import { recordFallback } from '../evidence.ts'
import { factsAhead } from '../facts/ahead.ts'
import { gather } from '../facts/gather.ts'
import { type Made, makeHandoff, makeUnsaved } from '../pipeline.ts'
import type { State } from '../state.ts'
import { abandon } from '../store/keep.ts'
import { settleThreshold } from '../threshold.ts'
import { alert, causeOf, log } from '../ui/log.ts'
import { tell } from '../ui/tell.ts'
import { type Compaction, formOf, handoffAhead, type Outcome, sentOn } from './answer.ts'

/** What must be left below the client's own threshold beside a tail, for the message and the next steps. */
const BESIDE_TAIL_TOKENS = 26_000
/** Where the client compacts a large model. Before its first request, or once our window is set, it reports more. */
const USUAL_OWN_TOKENS = 367_000

/**
 * For a request that we cannot answer, when the handoff is made already. What a PreCompact hook prints follows it. The
 * line names the file, since a reload at that moment would keep us from adding the handoff.
 */
function askForOneLine({ saved: { file } }: Made): string {
  const line = `The handoff follows.${file ? ` It is also in ${file}` : ''}`
  return `The summary has been written already, and will be added to yours. Answer only <summary>${line}</summary>, adding nothing but what any further instructions below ask for.`
}

let hasHeardRequest = false
let running: Compaction | undefined
/** The summary's row of the last compaction: as the client made it, and as it is to be stored. */
let unstored: { framed: string; row: string } | undefined

/** The running compaction, if this request of the client's is for its summary. */
export function compactionAsking(body: unknown): Compaction | undefined {
  hasHeardRequest = true
  return running && typeof body === 'string' && body.includes(running.mark) ? running : undefined
}

/** What PostCompact hooks are told: the handoff, also where the model wrote the one line before it. */
export function withHandoff(summary: string): string {
  const message = running?.outcome.is === 'answered' ? running.outcome.made.message : ''
  return summary.includes(message) ? summary : paragraphs(summary, message)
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
  await openContext($, state, {
    ...made,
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
  const [{ exchanges }, { own, tokens, overhead }] = await Promise.all([reading, settleThreshold($, state)])
  const ids = new Set(callsIn(lastStepOf(exchanges)).map(({ id }) => id))
  const most = Math.max(Math.min(own, USUAL_OWN_TOKENS), tokens)
  return withBurstClipped(messages, ids, most - overhead - BESIDE_TAIL_TOKENS)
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
  for (const work of [facts, reading]) work.catch(ignore)
  const clipped = known ? undefined : await clippedIfNeeded($, state, e, reading).catch(ignore)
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
      compaction.outcome.is === 'answered' && askForOneLine(compaction.outcome.made),
      compaction.mark,
    )
    result = await next({ ...e, instructions, messages: clipped ?? e.messages })
    return result
  } finally {
    // The client goes on with a compaction that Esc has cancelled, and then drops its result.
    const isLatest = running === compaction
    if (isLatest) running = undefined
    if (result?.messages && isLatest) {
      await finish($, state, compaction, result.messages[0]?.text ?? '', began).catch(async (error) => {
        resetContext($, state)
        await alert($, state, `The ledger could not be added to the summary: ${causeOf(error)}.`)
        await tell($, { kind: 'stopped' })
      })
    } else {
      const { outcome } = compaction
      if (outcome.is === 'answered') await abandon($, state, outcome.made.saved)
      if (outcome.is === 'sent-on' && !next.signal.aborted) recordFallback($, outcome.reason)
      if (isLatest) await tell($, { kind: 'stopped' })
    }
    endPause()
  }
}
