import type { On, PluginOptions } from 'claude-code'
import { readOptions } from '../product/options.ts'
import { runHandoff } from './command.ts'
import { compact } from './compact.ts'
import { hookFreshSessions } from './fresh/hooks.ts'
import { causeOf } from './log.ts'
import { registerPanel } from './panel/register-panel.ts'
import { onReplyRow } from './replies.ts'
import { setupSteps } from './setup/steps.ts'
import { start } from './start.ts'
import { newState } from './state.ts'
import { beforePrompt, onSessionEnd, onTurnComplete, onTurnStart } from './turns.ts'
import { hold } from './wait.ts'
import { forgetTrigger } from './window/trigger.ts'

export function register(on: On, given: PluginOptions): void {
  const { options, problems } = readOptions(given)
  const state = newState(options)

  on('session.start', async ($, e, next) => {
    const started = await next(e)
    await start($, state, e.isInteractive, problems).catch((error) =>
      $.ui.log(`Did not start fully: ${causeOf(error)}`),
    )
    // These run at every step, so only the mode that needs them pays for them.
    if (state.mode === 'fresh-session') hookFreshSessions(on, state)
    if (state.mode === 'in-place') {
      on('session.append', { door: 'response' }, async ($, e, next) => {
        const stored = await next(e)
        await onReplyRow($, state, e)
        return stored
      })
    }
    return started
  })
  on('session.compact', ($, e, next) => compact($, state, { e, next }))
  on('env.get', { name: 'CARRYOVER_PROBE' }, (_$, e, next) => {
    if (next.origin.plugin === 'carryover') state.tier = next.origin.tier
    return next(e)
  })
  if (options.compaction === 'built-in') return

  on('session.end', ($, e, next) => onSessionEnd($, state, e.reason).then(() => next(e)))
  on('prompt.submit', ($, e, next) => beforePrompt($, state, e).then((drop) => (drop ? { drop } : next(e))))
  on('turn.start', ($, e, next) => onTurnStart($, state, e).then(() => next(e)))
  on('turn.complete', ($, e, next) => onTurnComplete($, state, e).then(() => next(e)))
  on('tool.describe', { isDeferred: true }, async (_$, e, next) =>
    state.conversation.loadedTools.has(e.tool)
      ? { ...(await next(e)), isDeferred: false, breakPromptCache: true }
      : next(e),
  )
  on('command.run', { command: 'handoff' }, ($, e, next) =>
    state.ownsCommand ? runHandoff($, state, e.args.trim()) : next(e),
  )
  on('command.run', { command: 'handoff-setup' }, async ($) => ({ text: await setupSteps($, state.hasHook) }))
  on('command.run', { command: ['clear', 'resume'] }, (_$, e, next) => {
    if (e.origin.kind !== 'plugin') state.leaving?.abort()
    return next(e)
  })
  on('command.run', { command: 'autocompact' }, ($, e, next) => forgetTrigger($, state).then(() => next(e)))
  on('env.get', { name: 'CARRYOVER_WAIT' }, ($, e, next) => hold($, state).then(() => next(e)))
  registerPanel(on)
}
