import type { EngineInterface } from 'claude-code'
import type { Threshold } from '../handoff/threshold.ts'
import { isSwitchedOn, LOWEST_THRESHOLD, tokensOfVariable } from '../product/options.ts'
import { copyTemplates } from './brief/templates.ts'
import { registerCommands } from './command.ts'
import { configFolder } from './config-folder.ts'
import { runErrands } from './errands.ts'
import { recordStart } from './evidence.ts'
import { resumePending } from './fresh/pending.ts'
import { alertOnce, causeOf, log } from './log.ts'
import { tendHandoffs } from './pages/tend.ts'
import { noticeWithheld } from './setup/notice.ts'
import { restoreOptions } from './setup/restore-options.ts'
import type { State } from './state.ts'
import { releaseWindow } from './window/variables.ts'

const GUARD = 'cc-plugin-sec-default'

async function isGuardSeated($: EngineInterface): Promise<boolean> {
  const { value: plugins = [] } = await $.state.get({ plugin: 'engine', key: 'plugins' })
  return plugins.some(({ name, scope, state }) => name === GUARD && scope === 'builtin' && state === 'enabled')
}

async function pinnedThreshold($: EngineInterface, state: State): Promise<Threshold | undefined> {
  const given = (await $.env.get('AUTO_HANDOFF_TOKENS'))?.trim()
  const tokens = tokensOfVariable(given ?? '')
  if (tokens) return { tokens, source: 'AUTO_HANDOFF_TOKENS' }
  if (given) {
    await alertOnce(
      $,
      state,
      `AUTO_HANDOFF_TOKENS is "${given}" but must be a whole number from ${LOWEST_THRESHOLD}. Ignoring it.`,
    )
  }
  return state.options.threshold > 0 ? { tokens: state.options.threshold, source: 'the threshold option' } : undefined
}

function modeOf({ options, isInteractive, hasHook }: State): State['mode'] {
  // Without a terminal a clear would break the caller's pipe.
  if (options.compaction === 'fresh-session' && isInteractive) return 'fresh-session'
  return hasHook ? 'in-place' : 'on-request'
}

/** Finds out where the plugin stands, and does nothing more where it is off or only being checked. */
export async function start(
  $: EngineInterface,
  state: State,
  isInteractive: boolean,
  problems: string[],
): Promise<void> {
  const [probe, disable, isGuarded, folder] = await Promise.all([
    // Our own hook on this call learns the plugin's tier.
    $.env.get('CARRYOVER_PROBE'),
    $.env.get('AUTO_HANDOFF_DISABLE'),
    isGuardSeated($),
    configFolder($),
    releaseWindow($),
  ])
  if (isSwitchedOn(probe)) state.mode = 'probe'
  if (state.mode === 'probe') return
  const isManaged = state.tier === 'append' || state.tier === 'prepend'
  const isOff = isSwitchedOn(disable) || state.options.compaction === 'built-in'
  recordStart($, { isManaged, hasHook: !isGuarded || isManaged, isOff })
  if (isOff) return
  state.isInteractive = isInteractive
  state.configFolder = folder
  state.hasHook = !isGuarded || isManaged
  state.mode = modeOf(state)
  void runErrands($, state)
  ;[state.pinned] = await Promise.all([pinnedThreshold($, state), registerCommands($, state)])
  for (const problem of problems) await alertOnce($, state, problem)
  $.session.waitUntil(
    copyTemplates($, state).catch((error) => log($, state, `Templates not copied: ${causeOf(error)}`)),
  )
  tendHandoffs($, state.options, folder)
  await resumePending($, state)
  if (isManaged)
    $.session.waitUntil(restoreOptions($).catch((error) => log($, state, `Options not restored: ${causeOf(error)}`)))
  if (state.hasHook) return
  log($, state, `The guard withholds the compaction hook; mode ${state.mode}.`)
  await noticeWithheld($)
}
