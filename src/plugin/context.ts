// Owns the context's sizes: follows it from reply to reply, and starts it anew after a handoff.
import type { EngineInterface, ModelUsage } from 'claude-code'
import { isReply } from '../handoff/conversation/exchange.ts'
import { readConversation } from '../handoff/conversation/read.ts'
import { WORKING_TOKENS } from '../handoff/threshold.ts'
import { figure } from '../handoff/tokens.ts'
import { measuredSize, newestRows } from './client/conversation.ts'
import { afterPause } from './client/pause.ts'
import { forgetDraft, writeAhead } from './draft/draft.ts'
import { recordHandoff } from './evidence.ts'
import type { Made } from './pipeline.ts'
import { isAutomatic, type State } from './state.ts'
import { dropNote, publish } from './store/keep.ts'
import { followModel, settleThreshold, thresholdInForce } from './threshold.ts'
import { dueAt, isPaused } from './transfer/machine.ts'
import { alert, alertOnce, causeOf, log } from './ui/log.ts'
import { showNearness } from './ui/status.ts'
import { replaceOutcome, tell } from './ui/tell.ts'

/** A context with no more rows than this may have had only its first reply. */
const OPENING_ROWS = 60

/** The last of the replies that are being taken note of, one after another. */
let observed: Promise<void> = Promise.resolve()
let lastModel: string | undefined

export const repliesObserved = (): Promise<void> => observed

let filesDone: Promise<unknown> = Promise.resolve()

/** A quit in a terminal waits for no work but the hook on the session's end. */
export const filesWritten = (): Promise<unknown> => filesDone

function writeAfterPause($: EngineInterface, write: () => Promise<unknown>): void {
  filesDone = Promise.allSettled([filesDone, afterPause().then(write)])
  $.session.waitUntil(filesDone)
}

/** After a clear or a resume, or a compaction that left no handoff. */
export function resetContext($: EngineInterface, state: State): void {
  forgetDraft(state)
  state.context = { growth: [] }
  showNearness($, state)
}

/** Whether the context has had one reply, besides the one in its tail. A resumed one has had many. */
async function isAtStart($: EngineInterface, hasTail: boolean): Promise<boolean> {
  const rows = await newestRows($, OPENING_ROWS)
  return rows.length < OPENING_ROWS && readConversation(rows, []).exchanges.filter(isReply).length <= (hasTail ? 2 : 1)
}

async function measureStart($: EngineInterface, state: State, tokens: number): Promise<void> {
  const { context } = state
  const saved = context.unmeasured
  context.unmeasured = undefined
  if (await isAtStart($, saved?.handoff.mode === 'in-place')) context.start = tokens
  const threshold = isAutomatic(state) ? await settleThreshold($, state) : undefined
  if (!saved) return
  const handoff = { ...saved.handoff, tokensAfter: { tokens, isEstimate: false } }
  replaceOutcome($, handoff.id, handoff)
  writeAfterPause($, () => publish($, state, { ...saved, handoff }))
  if (state.mode !== 'fresh-session' || !threshold || threshold.tokens >= tokens + WORKING_TOKENS) return
  await alertOnce(
    $,
    state,
    `The threshold of ${figure(threshold.tokens)} tokens (${threshold.source}) is too low: a fresh session must grow ${figure(WORKING_TOKENS)} tokens from where it starts, so the next comes later.`,
  )
}

async function observe(
  $: EngineInterface,
  state: State,
  model: string | undefined,
  hasTurnEnded: boolean,
): Promise<void> {
  const { context } = state
  // The client takes a reply's size into account a moment after it has stored the reply.
  await $.clock.sleep(1)
  const tokens = await measuredSize($)
  if (tokens === 0 || context !== state.context) return
  // A fallback, or plan mode under `opusplan`, changes the model in the middle of a turn.
  const hasModelChanged = model !== undefined && model !== (lastModel ?? model)
  lastModel = model ?? lastModel
  if (isAutomatic(state) && (hasModelChanged || !thresholdInForce())) await followModel($, state, model)
  if (context.growth.at(-1) !== tokens && context.growth.push(tokens) === 1) await measureStart($, state, tokens)

  const inForce = thresholdInForce()
  if (!isAutomatic(state) || !inForce?.isAutomatic || context !== state.context) return
  const isFresh = state.mode === 'fresh-session'
  const threshold = isFresh ? dueAt(state.transfer, inForce.tokens, context.start) : inForce.tokens
  // In a context this tight, the message has no room to tell what would follow a draft.
  if ((isFresh && isPaused(state)) || inForce.overhead + WORKING_TOKENS > Math.max(inForce.own, threshold)) return
  const show = (): void => showNearness($, state, threshold - (state.context.growth.at(-1) ?? 0))
  await writeAhead($, state, { tokens, threshold, hasTurnEnded }, show)
  show()
}

/** Takes note of the latest reply. It never rejects, and the main thread need not wait for it. */
export function afterReply(
  $: EngineInterface,
  state: State,
  model: string | undefined,
  hasTurnEnded = false,
): Promise<void> {
  observed = observed
    .then(() => observe($, state, model, hasTurnEnded))
    .catch((error) => log($, state, `A reply was not measured: ${causeOf(error)}`))
  return observed
}

export interface Delivered extends Made {
  pauseMs: number
  usage?: ModelUsage
}

/** Writes the handoff's files and page, and gives the path of the shareable one. */
export async function announce($: EngineInterface, state: State, delivered: Delivered): Promise<string | undefined> {
  const { saved, exchanges } = delivered
  const { handoff, file } = saved
  const { id, mode, brief, tokensBefore } = handoff
  log($, state, `Handoff ${id}: ${mode}, writer ${brief.writer}, from ${tokensBefore.tokens} tokens.`)
  recordHandoff($, handoff, delivered)
  const { link, shareable, problems } = await publish($, state, saved, exchanges)
  for (const problem of problems) await alert($, state, problem)
  await tell($, mode === 'saved' ? { kind: 'stopped' } : { kind: 'done', outcome: handoff, file, link })
  return shareable
}

/** Starts the context that a handoff opens. Its files, its page and the news follow off the pause. */
export async function openContext($: EngineInterface, state: State, delivered: Delivered): Promise<void> {
  const { saved } = delivered
  resetContext($, state)
  Object.assign(state.context, { unmeasured: saved, start: saved.handoff.tokensAfter.tokens })
  writeAfterPause($, () =>
    Promise.all([announce($, state, delivered), dropNote($, state, 'draft', saved.handoff.source.session)]),
  )
  if (isAutomatic(state)) await settleThreshold($, state)
}
