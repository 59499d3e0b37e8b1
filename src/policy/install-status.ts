import type { Host } from '../../platforms/platform.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { blockersIn, hookKind } from './blockers.ts'
import type { Blocker, Situation } from './diagnosis.ts'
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

export function declaredSource(plugin: PluginSpec, settings: Settings): Settings | undefined {
  const { source } = asObject(asObject(settings.extraKnownMarketplaces)[plugin.marketplace])
  return isObject(source) ? source : undefined
}

export const enabledState = (plugin: PluginSpec, settings: Settings): unknown =>
  asObject(settings.enabledPlugins)[plugin.id]

/**
 * Whether a policy makes the plugin the organization's own, which the guard lets through. It must enable the plugin and
 * name its source: by declaring it, or by listing the very source that the user declares in its allowlist.
 */
export function enablesPlugin(plugin: PluginSpec, policy: Settings, usersSource?: Settings): boolean {
  const isListed = usersSource && asArray(policy.strictKnownMarketplaces).some((one) => isSameSource(one, usersSource))
  return enabledState(plugin, policy) === true && Boolean(declaredSource(plugin, policy) ?? isListed)
}

/** Whether these settings speak of the plugin at all. */
export const namesPlugin = (plugin: PluginSpec, settings: Settings): boolean =>
  declaredSource(plugin, settings) !== undefined ||
  enabledState(plugin, settings) !== undefined ||
  [...asArray(settings.appendPlugins), ...asArray(settings.prependPlugins)].includes(plugin.id)

function tierOf(plugin: PluginSpec, policy: Settings, source?: Settings): Tier {
  if (!enablesPlugin(plugin, policy, source)) return 'user'
  const names = (key: string): boolean => asArray(policy[key]).includes(plugin.id)
  return names('appendPlugins') && !names('prependPlugins') ? 'append' : 'prepend'
}

/** What keeps a user's own install from this source from loading: the policy, and their own settings. */
export function userInstallBlockers({ plugin, layers, policy, userSettings }: Situation, source: Settings): Blocker[] {
  const blockers = blockersIn(plugin, layers, source, 'user')
  const { place, settings } = userSettings
  if (!plugin.hasHooks || settings.disableAllHooks !== true || 'disableAllHooks' in policy) return blockers
  const cause = `disableAllHooks in ${place} turns off every ${hookKind(plugin)} that you install.`
  return [...blockers, { key: 'disableAllHooks', place, cause, fix: `Remove disableAllHooks from ${place}.` }]
}

const isInstalledIn = (plugin: PluginSpec, settings: Settings): boolean =>
  enabledState(plugin, settings) === true && declaredSource(plugin, settings) !== undefined

/** The client takes `~` in a folder's path for the home. */
function withHome({ platform, user }: Host, source?: Settings): Settings | undefined {
  const path = source?.path
  return typeof path === 'string' && path.startsWith('~/')
    ? { ...source, path: platform.join(user.home, path.slice(2)) }
    : source
}

/** Whether only the project's settings install the plugin. */
export const isProjectInstall = (situation: Situation): boolean => {
  const works = ({ source, isEnabled }: InstallStatus): boolean => source !== undefined && isEnabled
  return works(installStatusOf(situation)) && !works(installStatusOf({ ...situation, projectLayers: [] }))
}

export function installStatusOf(situation: Situation): InstallStatus {
  const { plugin, layers, winner, userSettings, projectLayers = [] } = situation
  const policy = winner?.kind === 'user-registry' ? {} : situation.policy
  const inProject = mergeSettings([userSettings, ...projectLayers].map(({ settings }) => settings))
  // What a project turns off is a check of its own; here it can only add an install.
  const own = isInstalledIn(plugin, inProject) ? inProject : mergeSettings([userSettings.settings])
  const source = declaredSource(plugin, policy) ?? withHome(situation.host, declaredSource(plugin, own))
  const tier = tierOf(plugin, policy, source)
  const blockersOf = (from: Settings): Blocker[] =>
    tier === 'user' ? userInstallBlockers(situation, from) : blockersIn(plugin, layers, from, 'managed')
  return {
    source,
    declaredBy: source && (declaredSource(plugin, policy) ? 'managed' : 'user'),
    isEnabled: (enabledState(plugin, policy) ?? enabledState(plugin, own)) === true,
    tier,
    blockers: source ? blockersOf(source) : [],
  }
}

/** The arguments with which the client gives the plugin its options back. */
export const restoreWords = ({ id }: Pick<PluginSpec, 'id'>): string[] => ['plugin', 'restore-set-aside', id]

/** Whether these user settings hold options that the client took from the plugin when its source was replaced. */
export const hasOptionsSetAside = ({ id }: Pick<PluginSpec, 'id'>, { pluginConfigs }: Settings): boolean =>
  Object.keys(asObject(pluginConfigs)).some((name) => name.startsWith('.set-aside/') && name.endsWith(`/${id}`))

export interface GivenOption {
  name: string
  value: unknown
  place: string
}

/** Each of the plugin's options that is set, with the place whose value wins: the policy's over the user's. */
export function givenOptions({ plugin, userSettings, layers }: Situation): GivenOption[] {
  const given = new Map<string, GivenOption>()
  for (const { place, settings } of [userSettings, ...layers]) {
    const { options } = asObject(asObject(settings.pluginConfigs)[plugin.id])
    for (const [name, value] of Object.entries(asObject(options))) given.set(name, { name, value, place })
  }
  return [...given.values()]
}
