// What `claude doctor` says of a policy that it is given as a user's settings. It runs nothing that they name.
import type { Judge } from '../judge.ts'
import { NAMES_COMMAND, withoutSecrets } from '../secrets.ts'
import { asArray, isDictionary, type KeyPath, type Settings, valueAt } from '../settings.ts'

export interface Complaint {
  path: KeyPath
  /** The client's own words. */
  message: string
  fix?: string
  /** The client keeps the rule, but doubts that it does what it says. */
  isDoubt?: true
  /** The client looks at this key in a managed source alone, so it has not judged it. */
  isUnjudged?: true
}

/** A fault that every client reports. Where it goes unreported, silence about the policy means nothing. */
const CANARY = JSON.stringify({ model: 3 })

/** Here a null voids what holds it too: a list's item, a marketplace, a command, or all of `pluginConfigs`. */
const isReadWhole = (path: KeyPath, holder: Settings): boolean =>
  path.some((step) => typeof step === 'number') ||
  path[0] === 'pluginConfigs' ||
  (path.length > 1 && String(path[0]).endsWith('Marketplaces')) ||
  (path.length > 0 && 'type' in holder)

/**
 * A copy with the same types, and nothing that could be run or could redirect a request, whatever a later client does.
 * A null that only stands for no value is left out: Anthropic's own examples have some.
 */
export function defused(value: unknown, path: KeyPath = []): unknown {
  if (Array.isArray(value)) return value.map((item, index) => defused(item, [...path, index]))
  const key = String(path.at(-1))
  if (isDictionary(value)) {
    const keepsNull = isReadWhole(path, value)
    const entries = key === 'env' ? [] : Object.entries(value).filter(([, inner]) => keepsNull || inner !== null)
    return Object.fromEntries(entries.map(([name, inner]) => [name, defused(inner, [...path, name])]))
  }
  const isProgram =
    NAMES_COMMAND.test(key) || key.endsWith('Path') || (key === 'path' && /^policyHelper/.test(String(path[0])))
  if (!isProgram || typeof value !== 'string' || value.trim() === '') return value
  return /^(?:\/|[a-z]:)/i.test(value) ? '/dev/null/never-run' : 'never-run'
}

/** The client joins keys with dots, and a key may hold dots itself. */
function pathIn(value: unknown, dotted: string): KeyPath {
  if (dotted === '' || typeof value !== 'object' || value === null) return []
  const keys = Array.isArray(value) ? dotted.split('.', 1).filter((index) => index in value) : Object.keys(value)
  const key = keys.findLast((name) => `${dotted}.`.startsWith(`${name}.`))
  if (key === undefined) return []
  const step = Array.isArray(value) ? Number(key) : key
  return [step, ...pathIn(valueAt(value, [step]), dotted.slice(key.length + 1))]
}

/** Finds a rule by its text, or with none the first rule that is no text. */
type RuleFinder = (kind: string, rule?: string) => KeyPath

function ruleFinder(settings: Settings): RuleFinder {
  const nameOf = (kind: string, rule: unknown): string => (typeof rule === 'string' ? `${kind} ${rule}` : kind)
  const rows = ['allow', 'ask', 'deny'].flatMap((kind) =>
    asArray(valueAt(settings, ['permissions', kind])).map((rule, index) => [nameOf(kind, rule), index] as const),
  )
  const indices = new Map(rows.reverse())
  return (kind, rule) => {
    const index = indices.get(nameOf(kind, rule))
    return ['permissions', kind, ...(index === undefined ? [] : [index])]
  }
}

function invalid(settings: Settings, rulePath: RuleFinder, dotted: string, message: string, fix?: string): Complaint {
  const kind = /^permissions\.(allow|ask|deny)$/.exec(dotted)?.[1]
  const rule = /^Invalid permission rule "(.*)" was skipped/.exec(message)?.[1]
  const path = kind ? rulePath(kind, rule) : pathIn(settings, dotted.replace(/\[(\d+)\]/g, '.$1'))
  return { path, message, fix, ...(message.includes('only honored from managed') && { isUnjudged: true }) }
}

function doubtsIn(report: string, rulePath: RuleFinder): Complaint[] {
  const section = /^Permission rules that may not work as written\n((?:.+\n)*)/m.exec(report)?.[1] ?? ''
  return [...section.matchAll(/^- Permission (allow|ask|deny) rule (?:\(.*?\): )?(.*)/gm)].flatMap(
    ([, kind = '', words = '']) => {
      // The words start with the rule, which may hold spaces and may stand in quotes.
      const starts = [...words.matchAll(/ /g)].map(({ index }) => words.slice(0, index).replace(/^"(.*)"$/, '$1'))
      const path = starts.map((rule) => rulePath(kind, rule)).find(({ length }) => length > 2)
      // The rest are about this machine's own policy.
      return path ? { path, message: words, isDoubt: true } : []
    },
  )
}

const MOST_NULLS = 300

/** In a managed source some keys take a null at their strictest, so the client is given the nulls as one. */
function nullsAsPolicy(settings: Settings): string[] {
  const nulls = Object.entries(settings).filter(([key, value]) => value === null && /^\w{1,48}$/.test(key))
  return nulls.length > 0 ? ['--managed-settings', JSON.stringify(Object.fromEntries(nulls.slice(0, MOST_NULLS)))] : []
}

const strictNullsIn = (report: string): Complaint[] =>
  [...report.matchAll(/^- parent managed settings › (\w+): (?!.*(?:ignored|dropped|key removal))(.*)/gm)].map(
    ([, key = '', message = '']) => ({ path: [key], message, fix: `Remove ${key}, or give it a value.` }),
  )

/** Undefined when the client gives no report that can be relied on. */
export async function doctorReport(
  judge: Judge,
  files: Iterable<[string, string]>,
  flags: string[] = [],
): Promise<string | undefined> {
  const words = ['--settings', 'canary.json', ...flags, 'doctor']
  const report = (await judge.run(words, new Map([...files, ['canary.json', CANARY]])))?.stdout.replaceAll('\r', '')
  return /^- .*canary\.json › model: /m.test(report ?? '') ? report : undefined
}

export async function complaintsAbout(judge: Judge, settings: Settings): Promise<Complaint[] | undefined> {
  const report = await doctorReport(
    judge,
    [['settings.json', JSON.stringify(defused(settings))]],
    nullsAsPolicy(settings),
  )
  if (!report) return undefined
  const rulePath = ruleFinder(settings)
  const faults = [...report.matchAll(/^- .*?[\\/]settings\.json(?: › (.*?))?: (.*)(?:\n +Suggested fix: (.*))?/gm)].map(
    ([, dotted = '', message = '', fix]) => invalid(settings, rulePath, dotted, message, fix),
  )
  // The client quotes the rule that it refuses.
  return [...faults, ...strictNullsIn(report), ...doubtsIn(report, rulePath)].map((one) => ({
    ...one,
    message: withoutSecrets(one.message),
    fix: one.fix && withoutSecrets(one.fix),
  }))
}
