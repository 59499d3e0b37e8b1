import type { Layer } from './diagnosis.ts'
import { hasSoundPattern } from './marketplace-match.ts'
import { asArray, asObject, isObject, mergeSettings, type Settings } from './settings.ts'

const isNameList = (value: unknown): boolean => Array.isArray(value) && value.every((name) => typeof name === 'string')

const isOptionValue = (value: unknown): boolean => isNameList(value) || typeof value !== 'object'

const arePluginConfigs = (value: unknown): boolean =>
  isObject(value) &&
  Object.values(value).every((config) => Object.values(asObject(asObject(config).options)).every(isOptionValue))

const orNothing = (isValid: (value: unknown) => boolean) => (value: unknown) => (isValid(value) ? value : undefined)

/** What Claude Code makes of a managed key that bears on the plugin, whatever its type. Undefined drops the key. */
const AS_READ: Record<string, (value: unknown) => unknown> = {
  prependPlugins: orNothing(isNameList),
  appendPlugins: orNothing(isNameList),
  disableAllHooks: orNothing((value) => typeof value === 'boolean'),
  blockedMarketplaces: orNothing(Array.isArray),
  extraKnownMarketplaces: orNothing(isObject),
  pluginConfigs: orNothing(arePluginConfigs),
  enabledPlugins: (value) => {
    const isValid = ([, state]: [string, unknown]): boolean => typeof state === 'boolean' || isNameList(state)
    return Object.fromEntries(Object.entries(asObject(value)).filter(isValid))
  },
  // A restriction of the wrong type is read at its strictest.
  allowManagedHooksOnly: (value) => (value === null ? undefined : value !== false && value !== 'false'),
  strictKnownMarketplaces: (value) => (value === null ? undefined : asArray(value).filter(hasSoundPattern)),
}

/** One managed layer as Claude Code reads it: aliases resolved, and values of the wrong type dropped or replaced. */
export function asRead(settings: Settings): Settings {
  const result = { ...mergeSettings([settings]) }
  for (const [key, read] of Object.entries(AS_READ)) {
    if (key in result) result[key] = read(result[key])
    if (result[key] === undefined) delete result[key]
  }
  return result
}

/** The policy that these managed layers add up to. */
export const inForce = (layers: readonly Layer[]): Settings =>
  mergeSettings(layers.map(({ settings }) => asRead(settings)))

/** The last layer of which `holds` is true: the one to name, and to edit. */
export const lastLayer = (layers: readonly Layer[], holds: (settings: Settings) => boolean): Layer | undefined =>
  layers.findLast(({ settings }) => holds(asRead(settings)))

/** These only say how sources combine. */
const CONTROL_KEYS = ['managedSourcesBehavior', 'wslInheritsWindowsSettings']
const LISTS_THAT_NULL_UNSETS = /^(?:strictKnown|allowed|blocked)Marketplaces$/

/** The keys that make a source a policy: one of them seats the guard and hides every lower source. */
export function policyKeys(settings: Settings): string[] {
  return Object.keys(settings).filter((key) => {
    const value = settings[key]
    if (key === 'env') return !isObject(value) || Object.keys(value).length > 0
    return !CONTROL_KEYS.includes(key) && !(value === null && LISTS_THAT_NULL_UNSETS.test(key))
  })
}
