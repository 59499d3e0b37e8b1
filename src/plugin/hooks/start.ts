import type { EngineInterface } from 'claude-code'
import type { Threshold } from '../../handoff/threshold.ts'
import { isSwitchedOn, LOWEST_THRESHOLD, tokensOfVariable } from '../../product/options.ts'
import { runDeferred } from '../client/deferred.ts'
import { findConfigFolder } from '../client/files.ts'
import { releaseWindow } from '../client/window.ts'
import { copyTemplates } from '../draft/templates.ts'
import { recordStart } from '../evidence.ts'
import { registerIfResumed } from '../recall.ts'
import { restoreOptions } from '../setup/restore-options.ts'
import { noticeWithheld } from '../setup/steps.ts'
import type { Session, State } from '../state.ts'
import { resumePending } from '../transfer/transfer.ts'
import { alert, alertOnce, causeOf, log } from '../ui/log.ts'
import { registerCommands } from './commands.ts'
import { prune } from './turns.ts'

const GUARD = 'cc-plugin-sec-default'

let isManaged = false

export function noteTier(tier: string | undefined): void {
  isManaged = tier === 'append' || tier === 'prepend'
}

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

function modeOf({ options }: State, isInteractive: boolean, hasHook: boolean): Session['mode'] {
  // Without a terminal a clear would break the caller's pipe.
  if (options.compaction === 'fresh-session' && isInteractive) return 'fresh-session'
  return hasHook ? 'in-place' : 'on-request'
}

/** Finds out where the plugin stands, and does nothing more where it is off or only being checked. */
export async function startSession(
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
    findConfigFolder($),
    releaseWindow($),
  ])
  const learn = (session: Partial<Session>): void => void Object.assign(state, session)
  if (isSwitchedOn(probe)) return learn({ mode: 'probe' })
  const hasHook = !isGuarded || isManaged
  const isOff = isSwitchedOn(disable) || state.options.compaction === 'built-in'
  recordStart($, { isManaged, hasHook, isOff })
  if (isOff) return
  learn({ isInteractive, configFolder: folder, hasHook, mode: modeOf(state, isInteractive, hasHook) })
  void runDeferred($, (error) => alert($, state, `The handoff stopped: ${causeOf(error)}.`))
  const [pinned] = await Promise.all([pinnedThreshold($, state), registerCommands($, state), registerIfResumed($)])
  learn({ pinned })
  for (const problem of problems) await alertOnce($, state, problem)
  $.session.waitUntil(
    copyTemplates($, state).catch((error) => log($, state, `Templates not copied: ${causeOf(error)}`)),
  )
  prune($, state)
  await resumePending($, state)
  if (isManaged)
    $.session.waitUntil(
      restoreOptions($, isInteractive).catch((error) => log($, state, `Options not restored: ${causeOf(error)}`)),
    )
  if (state.hasHook) return
  log($, state, `The guard withholds the compaction hook; mode ${state.mode}.`)
  await noticeWithheld($, isInteractive)
}
