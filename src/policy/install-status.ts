import { NAME, PLUGIN_ID } from '../product/identity.ts'
import { blockersIn } from './blockers.ts'
import type { Blocker, Findings } from './diagnosis.ts'
import { isSameSource } from './marketplace-match.ts'
import { asArray, asObject, isObject, mergeSettings, type Settings } from './settings.ts'

export type Tier = 'prepend' | 'append' | 'user'

/** Where the settings, as they are now, put the plugin. */
export interface InstallStatus {
  /** The marketplace's source. A managed declaration replaces the user's. */
  source?: Settings
  declaredBy?: 'managed' | 'user'
  isEnabled: boolean
  /** The tier that the plugin gets if it loads. */
  tier: Tier
  blockers: Blocker[]
}

export function declaredSource(settings: Settings): Settings | undefined {
  const { source } = asObject(asObject(settings.extraKnownMarketplaces)[NAME])
  return isObject(source) ? source : undefined
}

export const enabledState = (settings: Settings): unknown => asObject(settings.enabledPlugins)[PLUGIN_ID]

/**
 * Whether a policy makes the plugin the organization's own, which the guard lets through. It must enable the plugin and
 * name its source: by declaring it, or by listing the very source that the user declares in its allowlist.
 */
export function enablesPlugin(policy: Settings, usersSource?: Settings): boolean {
  const isListed = usersSource && asArray(policy.strictKnownMarketplaces).some((one) => isSameSource(one, usersSource))
  return enabledState(policy) === true && Boolean(declaredSource(policy) ?? isListed)
}

/** Whether these settings speak of the plugin at all. */
export const namesPlugin = (settings: Settings): boolean =>
  declaredSource(settings) !== undefined ||
  enabledState(settings) !== undefined ||
  [...asArray(settings.appendPlugins), ...asArray(settings.prependPlugins)].includes(PLUGIN_ID)

function tierOf(policy: Settings, source?: Settings): Tier {
  if (!enablesPlugin(policy, source)) return 'user'
  const names = (key: string): boolean => asArray(policy[key]).includes(PLUGIN_ID)
  return names('appendPlugins') && !names('prependPlugins') ? 'append' : 'prepend'
}

/** What keeps a user's own install from this source from loading: the policy, and their own settings. */
export function userInstallBlockers({ layers, policy, userSettings }: Findings, source: Settings): Blocker[] {
  const blockers = blockersIn(layers, source, 'user')
  const { place, settings } = userSettings
  if (settings.disableAllHooks !== true || 'disableAllHooks' in policy) return blockers
  const cause = `disableAllHooks in ${place} turns off every mod that you install.`
  return [...blockers, { key: 'disableAllHooks', place, cause, fix: `Remove disableAllHooks from ${place}.` }]
}

export function installStatusOf(findings: Findings): InstallStatus {
  const { layers, winner, userSettings } = findings
  const policy = winner?.kind === 'user-registry' ? {} : findings.policy
  const own = mergeSettings([userSettings.settings])
  const source = declaredSource(policy) ?? declaredSource(own)
  const tier = tierOf(policy, source)
  const blockersOf = (from: Settings): Blocker[] =>
    tier === 'user' ? userInstallBlockers(findings, from) : blockersIn(layers, from, 'managed')
  return {
    source,
    declaredBy: source && (declaredSource(policy) ? 'managed' : 'user'),
    isEnabled: (enabledState(policy) ?? enabledState(own)) === true,
    tier,
    blockers: source ? blockersOf(source) : [],
  }
}
