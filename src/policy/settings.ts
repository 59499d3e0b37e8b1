/** A parsed settings file. Nothing about its values can be assumed. */
export type Settings = Readonly<Record<string, unknown>>

export const isObject = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** An object of keys, as opposed to a property list's date, data or real. */
export const isDictionary = (value: unknown): value is Settings =>
  isObject(value) && Object.getPrototypeOf(value) === Object.prototype

export const asObject = (value: unknown): Settings => (isObject(value) ? value : {})

export const asArray = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [])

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

/** Merges every layer's value at once, so that the time grows with their size and not with its square. */
function mergeValues(values: unknown[], key = '', depth = 0): unknown {
  const last = values.at(-1)
  const isOfItsKind = Array.isArray(last) ? Array.isArray : isDictionary
  const joining = values.slice(values.findLastIndex((value) => !isOfItsKind(value)) + 1)
  if (joining.length < 2 || depth > DEEPEST_MERGE) return last
  if (Array.isArray(last)) return ([] as unknown[]).concat(...joining)
  const byName = new Map<string, unknown[]>()
  for (const [name, value] of joining.flatMap((one) => Object.entries(asObject(one)))) {
    const earlier = key === 'extraKnownMarketplaces' ? undefined : byName.get(name)
    if (earlier) earlier.push(value)
    else byName.set(name, [value])
  }
  return Object.fromEntries([...byName].map(([name, given]) => [name, mergeValues(given, name, depth + 1)]))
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
