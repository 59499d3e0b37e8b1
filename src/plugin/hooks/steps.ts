// The hooks that run at every step. Only the mode that needs them pays for them.

import type { EngineInterface, On } from 'claude-code'
import { tokensOfUserRows } from '../../handoff/conversation/sizes.ts'
import { ignore } from '../../shared/problem.ts'
import { measuredSize, newestRows } from '../client/conversation.ts'
import { afterReply } from '../context.ts'
import { advanceRequest } from '../request/request.ts'
import type { State } from '../state.ts'
import { thresholdInForce } from '../threshold.ts'
import { dueAt, floorOf, heldBy, isPaused } from '../transfer/machine.ts'
import { advanceTransfer, startFresh } from '../transfer/transfer.ts'
import { alert, log } from '../ui/log.ts'

const REFUSAL = 'Not run: the context is full and is being handed off. Make this call again in the new session.'

/** The newest row that the check before a request has counted. */
let countedUpTo: string | undefined
let hasToldPause = false

function isPast({ transfer, context }: State, tokens: number): boolean {
  const threshold = thresholdInForce()
  return Boolean(threshold?.isAutomatic && tokens >= dueAt(transfer, threshold.tokens, context.start))
}

/** Whether the guards against a loop of fresh sessions allow one at this size. */
export async function mayStartFresh($: EngineInterface, state: State, tokens: number): Promise<boolean> {
  if (tokens < floorOf(state.transfer, state.context.start)) return false
  const isNews = isPaused(state) && !hasToldPause
  hasToldPause = isPaused(state)
  const count = state.options.maxConsecutiveHandoffs
  if (isNews)
    await alert(
      $,
      state,
      `Handoffs are paused after ${count} in a row with no word from you. Type anything to resume them.`,
    )
  return !isPaused(state)
}

/** Whether the request that is about to go out would pass the threshold, with the results that nothing has measured. */
async function isFreshDue($: EngineInterface, state: State): Promise<boolean> {
  const after = countedUpTo
  const [known, added] = await Promise.all([measuredSize($), after ? $.session.messages({ after }) : undefined])
  const rows = added && !('deny' in added) ? added : await newestRows($, 1)
  countedUpTo = rows.at(-1)?.uuid ?? after
  // Before the first reply there is nothing to hand off, however long the prompt.
  if (known === 0) return false
  const tokens = known + tokensOfUserRows(rows)
  return state.transfer.is === 'refusing' || (isPast(state, tokens) && (await mayStartFresh($, state, tokens)))
}

async function refusesCall($: EngineInterface, state: State): Promise<boolean> {
  if (state.transfer.is === 'refusing') return true
  if (state.context.growth.length === 0 || isPaused(state) || !isPast(state, await measuredSize($))) return false
  log($, state, 'Refusing tool calls: the context is past the threshold.')
  advanceTransfer(state, { is: 'refused' })
  return true
}

/** The guard leaves both of these to every mod. */
export function hookFreshSessions(on: On, state: State): void {
  on('turn.step', async function* ($, e, next) {
    if (e.agentId) return yield* next(e)
    if (!heldBy(state.transfer) && (await isFreshDue($, state))) await startFresh($, state, next.signal)
    if (heldBy(state.transfer)) {
      await $.turn.abort({ turnId: e.turnId }).catch(ignore)
      return { turnId: e.turnId, index: e.index, answer: '', toolUses: [], stopReason: null, usage: null }
    }
    const result = yield* next(e)
    if (result.toolUses.length > 0) await afterReply($, state, e.model)
    return result
  })
  on('tool.check', async ($, e, next) => {
    const isModels = e.tool_use_id && !e.agentId && next.origin.plugin === 'engine'
    return isModels && (await refusesCall($, state)) ? { decision: 'deny', reason: REFUSAL } : next(e)
  })
}

/** A reply's calls are heard as they are stored. Hooking the step itself would send every streamed token through the plugin. */
export function hookReplies(on: On, state: State): void {
  on('session.append', { door: 'response', message: { content: { type: 'tool_use' } } }, async ($, e, next) => {
    const stored = await next(e)
    if (e.agentId) return stored
    if (state.request.is === 'forced') await advanceRequest($, state, { is: 'replied' })
    void afterReply($, state, e.origin.kind === 'model' ? e.origin.model : undefined)
    return stored
  })
}
