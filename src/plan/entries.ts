import { isObject, type Settings, spellingIn } from '../policy/settings.ts'
import type { Pins, PluginSpec } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'

export type MarketplaceSource = { source: 'directory'; path: string } | { source: 'git'; url: string; ref?: string }

export interface WantedEntries {
  plugin: PluginSpec
  source: MarketplaceSource
  /** Options that the policy pins. */
  options?: Pins
  /** `managed` by default. `appendPlugins` counts only there. */
  scope?: 'user' | 'managed'
}

export const marketplacesKey = (settings: Settings): string => spellingIn(settings, 'extraKnownMarketplaces')

function wrongType(key: string, expected: string, where: string): ProblemError {
  return new ProblemError(
    `${key} in ${where} is not ${expected}, so Carryover cannot add its entry.`,
    `Make it ${expected} or remove it, then try again.`,
  )
}

/** The settings with our entries added and all else kept in order. `where` names them in an error. */
export function withEntries(settings: Settings, wanted: WantedEntries, where = 'the policy'): Settings {
  const { plugin, source, options = {}, scope = 'managed' } = wanted
  const objectAt = (parent: Settings, key: string): Settings => {
    const value = parent[key] ?? {}
    if (!isObject(value)) throw wrongType(key, 'an object', where)
    return value
  }
  const key = marketplacesKey(settings)
  const marketplaces = objectAt(settings, key)
  const result: Record<string, unknown> = {
    ...settings,
    [key]: { ...marketplaces, [plugin.marketplace]: { ...objectAt(marketplaces, plugin.marketplace), source } },
    enabledPlugins: { ...objectAt(settings, 'enabledPlugins'), [plugin.id]: true },
  }
  if (scope === 'managed') {
    const appended = settings.appendPlugins ?? []
    if (!Array.isArray(appended)) throw wrongType('appendPlugins', 'a list', where)
    result.appendPlugins = appended.includes(plugin.id) ? appended : [...appended, plugin.id]
  }
  if (Object.keys(options).length > 0) {
    const configs = objectAt(settings, 'pluginConfigs')
    const ours = objectAt(configs, plugin.id)
    const pinned = { ...objectAt(ours, 'options'), ...options }
    result.pluginConfigs = { ...configs, [plugin.id]: { ...ours, options: pinned } }
  }
  return result
}

/** Our entries alone: the whole of a drop-in. */
export const entries = (wanted: WantedEntries): Settings => withEntries({}, wanted)
