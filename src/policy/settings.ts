/** A parsed settings file. Nothing about its values can be assumed. */
export type Settings = Readonly<Record<string, unknown>>

export const isObject = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** An object of keys, as opposed to a property list's date, data or real. */
export const isDictionary = (value: unknown): value is Settings =>
  isObject(value) && Object.getPrototypeOf(value) === Object.prototype

export const asObject = (value: unknown): Settings => (isObject(value) ? value : {})

export const asArray = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [])

/** Keys and list indices, from the top of a file. */
export type KeyPath = readonly (string | number)[]

export const valueAt = (top: unknown, path: KeyPath): unknown =>
  path.reduce(
    (value, step) =>
      value && typeof value === 'object' && Object.hasOwn(value, step) ? Reflect.get(value, step) : undefined,
    top,
  )

/** `permissions.deny[3]` */
export const keyText = (path: KeyPath): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step)).join('')

/** The policy commands refuse anything deeper, which could overflow the stack. */
export const DEEPEST_NESTING = 64

export const isTooDeep = (value: unknown, depth = 0): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth > DEEPEST_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1)))

/** Each canonical key's alias. Claude Code ignores the alias in a file that has the canonical key too, unless as null. */
const ALIASES = {
  extraKnownMarketplaces: 'additionalMarketplaces',
  strictKnownMarketplaces: 'allowedMarketplaces',
} as const

/** The spelling of `key` that counts in this one file: write to that one, or the entries under the other are lost. */
export function spellingIn(settings: Settings, key: string): string {
  const alias = (ALIASES as Record<string, string>)[key]
  return alias && (settings[key] ?? null) === null && alias in settings ? alias : key
}

/** Each key whose alias stands beside it in this file, with that alias. */
export const ignoredAliases = (settings: Settings): [key: string, alias: string][] =>
  Object.entries(ALIASES).filter(([key, alias]) => alias in settings && spellingIn(settings, key) === key)

export function withoutIgnoredAliases(settings: Settings): Settings {
  const ignored = ignoredAliases(settings).map(([, alias]) => alias)
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !ignored.includes(key)))
}

function withoutAliases(settings: Settings): Settings {
  const result = { ...settings }
  for (const [key, alias] of Object.entries(ALIASES)) {
    if (!(alias in settings)) continue
    result[key] = settings[spellingIn(settings, key)]
    delete result[alias]
  }
  return result
}

/** Nothing that bears on the plugin lies deeper, and the limit keeps a hostile file from overflowing the stack. */
const DEEPEST_MERGE = 16

/** Whether a later file's value here replaces an earlier one's, though it is a list or an object. */
export const isReplacedWhole = ([key = '', name]: readonly string[]): boolean =>
  name === undefined
    ? ['fallbackModel', 'modelPicker'].includes(key)
    : ['extraKnownMarketplaces', 'managedMcpServers'].includes(key)

/** Merges every layer's value at once, so that the time grows with their size and not with its square. */
function mergeValues(values: unknown[], path: string[] = []): unknown {
  const last = values.at(-1)
  const isOfItsKind = Array.isArray(last) ? Array.isArray : isDictionary
  const joining = values.slice(values.findLastIndex((value) => !isOfItsKind(value)) + 1)
  if (joining.length < 2 || path.length > DEEPEST_MERGE || isReplacedWhole(path)) return last
  if (Array.isArray(last)) return [...new Set(joining.flat())]
  const byName = new Map<string, unknown[]>()
  for (const [name, value] of joining.flatMap((one) => Object.entries(asObject(one)))) {
    const earlier = byName.get(name)
    if (earlier) earlier.push(value)
    else byName.set(name, [value])
  }
  return Object.fromEntries([...byName].map(([name, given]) => [name, mergeValues(given, [...path, name])]))
}

/** Merges as Claude Code merges drop-ins: arrays join, objects merge, later scalars and marketplaces win. */
export const mergeSettings = (layers: readonly Settings[]): Settings =>
  asObject(mergeValues(layers.map(withoutAliases)))

/** Equal as JSON values: the order of keys does not count. */
export function isSameValue(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other)) {
    return one.length === other.length && one.every((item, index) => isSameValue(item, other[index]))
  }
  if (!isObject(one) || !isObject(other)) return one === other
  const keys = Object.keys(one)
  const isShared = (key: string): boolean => Object.hasOwn(other, key) && isSameValue(one[key], other[key])
  return keys.length === Object.keys(other).length && keys.every(isShared)
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`
