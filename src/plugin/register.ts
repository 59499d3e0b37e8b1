import type { On, PluginOptions } from 'claude-code'
import { readOptions } from '../product/options.ts'
import { hold } from './client/waiting.ts'
import { hookCommands, hookTerminal } from './hooks/commands.ts'
import { hookSummary, onCompact } from './hooks/compaction.ts'
import { noteTier, startSession } from './hooks/start.ts'
import { hookFreshSessions, hookReplies } from './hooks/steps.ts'
import { hookTurns } from './hooks/turns.ts'
import { hookRecall } from './recall.ts'
import { isOn, newState } from './state.ts'
import { causeOf } from './ui/log.ts'
import { hookPanel } from './ui/panel.ts'
import { noteOpened } from './ui/status.ts'
import { tellAtStart } from './ui/tell.ts'

export function register(on: On, given: PluginOptions): void {
  const { options, problems } = readOptions(given)
  const state = newState(options)

  on('session.start', async ($, e, next) => {
    const started = await next(e)
    await startSession($, state, e.isInteractive, problems).catch((error) =>
      tellAtStart($, e.isInteractive, `Did not start fully: ${causeOf(error)}`),
    )
    // These run at every step, so only the mode that needs them pays for them.
    if (isOn(state) && state.hasHook) hookSummary(on, state)
    if (state.mode === 'in-place') hookReplies(on, state)
    if (state.mode === 'fresh-session') hookFreshSessions(on, state)
    if (state.isInteractive) hookTerminal(on, state)
    noteOpened($, state)
    return started
  })
  on('session.compact', ($, e, next) => onCompact($, state, e, next))
  on('env.get', { name: 'CARRYOVER_PROBE' }, (_$, e, next) => {
    if (next.origin.plugin === 'carryover') noteTier(next.origin.tier)
    return next(e)
  })
  if (options.compaction === 'built-in') return

  on('env.get', { name: 'CARRYOVER_WAIT' }, ($, e, next) => hold($).then(() => next(e)))
  hookTurns(on, state)
  hookCommands(on, state)
  hookPanel(on)
  hookRecall(on, state)
}
