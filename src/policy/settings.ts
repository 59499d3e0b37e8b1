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

/** The policy commands refuse anything deeper, which could overflow the stack, or with more keys, which takes seconds. */
const DEEPEST_NESTING = 64
const MOST_KEYS = 20_000

/** Which of those limits a file is past, as the end of a sentence that starts with the file. */
export function excessOf(settings: Settings): string | undefined {
  let [level, keys]: [object[], number] = [[settings], 0]
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST_NESTING) return `is nested more than ${DEEPEST_NESTING} levels deep, which no setting is`
    for (const value of level) if (isDictionary(value)) keys += Object.keys(value).length
    if (keys > MOST_KEYS) return `has more than ${MOST_KEYS} keys, the most that Carryover looks into`
    level = level.flatMap(Object.values).filter((value) => Array.isArray(value) || isDictionary(value))
  }
  return undefined
}

export const EXCESS_FIX = 'Remove what is no setting of Claude Code.'

/** Each canonical key's alias. Claude Code ignores the alias in a file that has the canonical key too, unless as null. */
const ALIASES = {
  extraKnownMarketplaces: 'additionalMarketplaces',
  strictKnownMarketplaces: 'allowedMarketplaces',
} as const

export const canonicalKey = (key: string): string =>
  Object.entries(ALIASES).find(([, alias]) => alias === key)?.[0] ?? key

/** The spelling of `key` that counts in this one file: write to that one, or the entries under the other are lost. */
export function spellingIn(settings: Settings, key: string): string {
  const alias = (ALIASES as Record<string, string>)[key]
  return alias && (settings[key] ?? null) === null && alias in settings ? alias : key
}

/** Each key whose alias stands beside it in this file, with that alias. */
export const ignoredAliases = (settings: Settings): [key: string, alias: string][] =>
  Object.entries(ALIASES).filter(([key, alias]) => alias in settings && spellingIn(settings, key) === key)

/** Each key under the name by which Claude Code reports it. */
export function withoutAliases(settings: Settings): Settings {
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

/**
 * Whether Claude Code drops this before it joins the files, so that it replaces nothing: a null, which only a variable
 * takes, as the text "null", and permissions of the wrong shape.
 */
export function isNoValue(path: readonly string[], value: unknown): boolean {
  const [section, key = ''] = path
  if (value === null) return section !== 'env' || path.length === 1
  if (section !== 'permissions') return false
  return path.length === 1
    ? !isObject(value)
    : path.length === 2 && /^(?:allow|ask|deny)$/.test(key) && !Array.isArray(value)
}

/** Merges every layer's value at once, so that the time grows with their size and not with its square. */
function mergeValues(all: unknown[], path: string[] = []): unknown {
  const values = all.filter((value) => !isNoValue(path, value))
  const last = values.at(-1) ?? all.at(-1)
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
