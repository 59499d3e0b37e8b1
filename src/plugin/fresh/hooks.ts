import type { On } from 'claude-code'
import { afterReply } from '../replies.ts'
import type { State } from '../state.ts'
import { startFresh } from './start.ts'
import { isFreshDue, refusesCall } from './threshold.ts'

const REFUSAL = 'Not run: the context is full and is being handed off. Make this call again in the new session.'

/** The two hooks of `compaction: fresh-session`. The guard leaves both to every mod. */
export function hookFreshSessions(on: On, state: State): void {
  on('turn.step', async function* ($, e, next) {
    if (e.agentId) return yield* next(e)
    if (!state.held && (await isFreshDue($, state))) await startFresh($, state, next.signal)
    if (state.held) {
      await $.turn.abort({ turnId: e.turnId }).catch(() => {})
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
