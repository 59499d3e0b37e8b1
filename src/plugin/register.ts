import type { On, PluginOptions } from 'claude-code'
import { readOptions } from '../policy/options.ts'
import { ownsCommand, runHandoff } from './command.ts'
import { compact } from './compact.ts'
import { refusesCall } from './fresh/threshold.ts'
import { registerPanel } from './panel/register-panel.ts'
import { setupSteps } from './setup/steps.ts'
import { start } from './start.ts'
import { newState } from './state.ts'
import { afterStep, beforePrompt, beforeStep, onSessionEnd, onTurnComplete, onTurnStart } from './turns.ts'
import { hold } from './wait.ts'
import { forgetTrigger } from './window/trigger.ts'

const REFUSAL = 'Not run: the context is full and is being handed off. Make this call again in the new session.'

export function register(on: On, given: PluginOptions): void {
  const { options, problems } = readOptions(given)
  const state = newState(options)

  on('session.start', async ($, e, next) => {
    const started = await next(e)
    await start($, state, e.isInteractive, problems)
    return started
  })
  on('session.compact', ($, e, next) => compact($, state, { e, next }))
  if (options.compaction === 'built-in') return

  on('session.end', ($, e, next) => onSessionEnd($, state, e.reason).then(() => next(e)))
  on('prompt.submit', ($, e, next) => beforePrompt($, state, e).then((drop) => (drop ? { drop } : next(e))))
  on('turn.start', (_$, e, next) => {
    onTurnStart(state, e)
    return next(e)
  })
  on('turn.complete', ($, e, next) => onTurnComplete($, state, e).then(() => next(e)))
  on('turn.step', async function* ($, e, next) {
    if (!(await beforeStep($, state, e, next.signal))) {
      return { turnId: e.turnId, index: e.index, answer: '', toolUses: [], stopReason: null, usage: null }
    }
    const result = yield* next(e)
    await afterStep($, state, e, result)
    return result
  })
  on('tool.describe', { isDeferred: true }, async (_$, e, next) =>
    state.conversation.loadedTools.has(e.tool)
      ? { ...(await next(e)), isDeferred: false, breakPromptCache: true }
      : next(e),
  )
  on('command.run', { command: 'handoff' }, async ($, e, next) =>
    (await ownsCommand($, state)) ? runHandoff($, state, e.args.trim()) : next(e),
  )
  on('command.run', { command: 'handoff-setup' }, async ($) => ({ text: await setupSteps($, state.hasHook) }))
  on('command.run', { command: 'autocompact' }, ($, e, next) => forgetTrigger($, state).then(() => next(e)))
  on('env.get', { name: 'CARRYOVER_WAIT' }, ($, e, next) => hold($, state).then(() => next(e)))
  on('env.get', { name: 'CARRYOVER_PROBE' }, (_$, e, next) => {
    if (next.origin.plugin === 'carryover') state.tier = next.origin.tier
    return next(e)
  })
  registerPanel(on)
  if (options.compaction !== 'fresh-session') return

  on('tool.check', async ($, e, next) => {
    const isModels = state.mode === 'fresh-session' && e.tool_use_id && !e.agentId && next.origin.plugin === 'engine'
    return isModels && (await refusesCall($, state)) ? { decision: 'deny', reason: REFUSAL } : next(e)
  })
}
