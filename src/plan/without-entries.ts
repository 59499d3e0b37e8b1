import { pluginFolderOf } from '../policy/places.ts'
import { asArray, asObject, isObject, isSameValue, type Settings } from '../policy/settings.ts'
import type { Pins, PluginSpec } from '../product/plugin.ts'
import { marketplacesKey } from './entries.ts'
import type { Plan } from './plan.ts'

const placesIn = (plugin: PluginSpec, settings: Settings): [key: string, name: string][] => [
  [marketplacesKey(settings), plugin.marketplace],
  ['enabledPlugins', plugin.id],
  ['appendPlugins', plugin.id],
]

const holds = (container: unknown, name: string): boolean =>
  asArray(container).includes(name) || Object.hasOwn(asObject(container), name)

function filtered(container: unknown, isKept: (name: unknown) => boolean): unknown[] | Settings {
  if (Array.isArray(container)) return container.filter(isKept)
  return Object.fromEntries(Object.entries(asObject(container)).filter(([name]) => isKept(name)))
}

export const mentionsUs = (plugin: PluginSpec, settings: Settings): boolean =>
  placesIn(plugin, settings).some(([key, name]) => holds(settings[key], name))

/** Whether a marketplace entry names a folder that setup fills, on this machine or on one that shares the file. */
export function isOurFolder(plugin: Pick<PluginSpec, 'slug'>, marketplace: unknown, scope: Plan['scope']): boolean {
  const { path } = asObject(asObject(marketplace).source)
  return typeof path === 'string' && path.replaceAll('\\', '/').endsWith(`/${pluginFolderOf(plugin.slug)[scope]}`)
}

export const marketplaceIn = (plugin: Pick<PluginSpec, 'marketplace'>, settings: Settings): unknown =>
  asObject(settings[marketplacesKey(settings)])[plugin.marketplace]

/** Whether someone pointed the entries at a copy of their own. They are then not ours to change. */
export function hasForeignSource(plugin: PluginSpec, settings: Settings, scope: Plan['scope']): boolean {
  const marketplace = marketplaceIn(plugin, settings)
  return marketplace !== undefined && !isOurFolder(plugin, marketplace, scope)
}

/** The settings cut down to the places of our entries: which containers exist, and what stands under our names. */
export function atOurPlaces(plugin: PluginSpec, settings: Settings): Settings {
  const present = placesIn(plugin, settings).filter(([key]) => isObject(settings[key]) || Array.isArray(settings[key]))
  return Object.fromEntries(present.map(([key, name]) => [key, filtered(settings[key], (one) => one === name)]))
}

/**
 * The settings with our places as they were `found` before setup. `hasOurOptions` is for a file that is ours alone,
 * where the pinned options go too.
 */
export function withoutEntries(
  plugin: PluginSpec,
  settings: Settings,
  found: Settings,
  hasOurOptions = false,
): Settings {
  const result = { ...settings }
  const places = placesIn(plugin, settings)
  if (hasOurOptions) places.push(['pluginConfigs', plugin.id])
  for (const [key, name] of places) {
    const container = settings[key]
    if (!holds(container, name)) continue
    if (holds(found[key], name)) {
      if (isObject(container)) result[key] = { ...container, [name]: asObject(found[key])[name] }
      continue
    }
    const rest = filtered(container, (one) => one !== name)
    result[key] = rest
    if (Object.keys(rest).length === 0 && !(key in found)) delete result[key]
  }
  return result
}

/** The options that setup set in one file. */
export interface PinRecord {
  /** As setup wrote them. */
  values: Settings
  /** Those of them that had a value before. */
  found: Settings
  /** How many of `pluginConfigs`, the plugin's entry in it and its `options` were there before. */
  depth: number
}

/** Those three objects, outermost first. */
function optionHolders(plugin: PluginSpec, { pluginConfigs }: Settings): unknown[] {
  const config = asObject(pluginConfigs)[plugin.id]
  return [pluginConfigs, config, asObject(config).options]
}

/** The record once these pins are added to the settings. `others` are other plugins' records of the same file. */
export function pinRecord(
  plugin: PluginSpec,
  settings: Settings,
  pins: Pins,
  earlier: PinRecord | undefined,
  others: { pinned?: PinRecord }[],
): PinRecord | undefined {
  if (Object.keys(pins).length === 0) return earlier
  const holders = optionHolders(plugin, settings).filter(isObject)
  const isNew = (name: unknown): boolean => holds(pins, String(name)) && !holds(earlier?.values, String(name))
  const isMadeForOther = holders.length === 1 && others.some(({ pinned }) => pinned?.depth === 0)
  return {
    values: { ...earlier?.values, ...pins },
    found: { ...earlier?.found, ...filtered(holders[2], isNew) },
    depth: earlier?.depth ?? (isMadeForOther ? 0 : holders.length),
  }
}

/** The settings without the options that setup set. One that someone has changed since stays. */
export function withoutPins(plugin: PluginSpec, settings: Settings, record?: PinRecord): Settings {
  const [configs, config, options] = optionHolders(plugin, settings)
  if (!record || !isObject(options)) return settings
  const { values, found, depth } = record
  const kept = Object.entries(options).flatMap(([name, value]) => {
    if (!isSameValue(value, values[name])) return [[name, value]]
    return holds(found, name) ? [[name, found[name]]] : []
  })
  const put = (parent: unknown, key: string, child: Settings, level: number): Settings =>
    Object.keys(child).length > 0 || level <= depth
      ? { ...asObject(parent), [key]: child }
      : asObject(filtered(parent, (name) => name !== key))
  return put(
    settings,
    'pluginConfigs',
    put(configs, plugin.id, put(config, 'options', Object.fromEntries(kept), 3), 2),
    1,
  )
}
