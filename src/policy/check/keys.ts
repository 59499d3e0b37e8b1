// Learns from the client which keys it knows. It passes an unknown key on untouched, so each key is given a value that
// fits no type: a real key is then refused, or dropped without a word.
import type { Judge } from '../judge.ts'
import { parseSettings } from '../parse.ts'
import {
  asArray,
  asObject,
  canonicalKey,
  isDictionary,
  isSameValue,
  type KeyPath,
  type Settings,
  valueAt,
} from '../settings.ts'
import { type Complaint, defused, doctorReport } from './complaints.ts'

/** `lenient`: a wrong value is dropped, and not even `claude doctor` says so. */
type Kind = 'strict' | 'lenient' | 'unknown'

interface Trial {
  path: string[]
  value: unknown
}

const MISFIT = [[null]]

/** A misfit would hide the keys below it, so each depth has a file, under the name that the client gives its source. */
const SLOTS = [
  { file: 'settings.json', source: 'userSettings' },
  { file: '.claude/settings.json', source: 'projectSettings' },
  { file: '.claude/settings.local.json', source: 'localSettings' },
]

const slotFileOf = (place: unknown): string | undefined =>
  /(?:\.claude\/)?[^/]*$/.exec(String(place).replaceAll('\\', '/'))?.[0]

/** `--bare` starts nothing that these files name, and with no prompt no model is asked. */
const WORDS = '-p --bare --input-format stream-json --output-format stream-json --verbose --no-session-persistence'
const REQUEST = `${JSON.stringify({ type: 'control_request', request_id: '1', request: { subtype: 'get_settings' } })}\n`

/** Objects whose keys are the admin's own names, or that `claude doctor` judges key by key. */
const FREE_FORM = /^(?:env|hooks|enabledPlugins|pluginConfigs|managedMcpServers|\w+(?:Marketplaces|Overrides))$/

/** The slips of this many unknown keys fit the 2 MiB that the client reads. */
export const MOST_UNKNOWN_KEYS = 8
const MOST_KEYS = 5000

function fileOf(trials: Trial[]): string {
  const top: Record<string, unknown> = Object.create(null)
  for (const { path, value } of trials) {
    let holder = top
    for (const key of path.slice(0, -1)) {
      holder[key] ??= Object.create(null)
      holder = holder[key] as typeof top
    }
    holder[path.at(-1) ?? ''] = value
  }
  return JSON.stringify(top)
}

/** An answer in a session's form. It shows no dropped value, so a lenient key passes for unknown. */
async function doctorsAnswer(judge: Judge, files: Map<string, string>): Promise<Settings | undefined> {
  const report = await doctorReport(judge, files)
  if (!report) return undefined
  const errors = Array.from(report.matchAll(/^- (.*\.json) › (.*?): /gm), ([, file, path]) => ({ file, path }))
  const sources = SLOTS.filter(({ file }) => !errors.some((error) => slotFileOf(error.file) === file)).map(
    ({ file, source }) => ({ source, settings: JSON.parse(files.get(file) ?? '') }),
  )
  return { errors, sources }
}

async function answerTo(judge: Judge, trials: Trial[]): Promise<Settings | undefined> {
  const atDepth = (index: number): Trial[] => trials.filter(({ path }) => path.length === index + 1)
  const files = new Map(SLOTS.map(({ file }, index) => [file, fileOf(atDepth(index))]))
  if (judge.activePlace) return doctorsAnswer(judge, files)
  const lines = (await judge.run(WORDS.split(' '), files, REQUEST))?.stdout.split('\n')
  const parsed = parseSettings(lines?.find((line) => line.startsWith('{"type":"control_response"')) ?? '')
  const answer = 'settings' in parsed ? asObject(valueAt(parsed.settings, ['response', 'response'])) : {}
  return Array.isArray(answer.sources) ? answer : undefined
}

/** A list from which the client takes out what does not fit is as good as refused. */
const kindOf = ({ value }: Trial, kept: unknown): Kind =>
  kept === undefined ? 'lenient' : isSameValue(kept, value) ? 'unknown' : 'strict'

/** What the client does with each value. One refusal voids a file, so the rest of that file is tried again. */
async function kindsOf(judge: Judge, trials: Trial[], rounds = 4): Promise<Map<Trial, Kind> | undefined> {
  if (trials.length === 0) return new Map()
  const answer = rounds > 0 ? await answerTo(judge, trials) : undefined
  if (!answer) return undefined
  const errors = asArray(answer.errors).map(asObject)
  const kinds = new Map<Trial, Kind>()
  for (const [index, { file, source }] of SLOTS.entries()) {
    const cut = (path: unknown): string =>
      String(path)
        .split(/[.[]/)
        .slice(0, index + 1)
        .join('.')
    const refused = new Set(errors.filter((error) => slotFileOf(error.file) === file).map(({ path }) => cut(path)))
    const kept = asArray(answer.sources)
      .map(asObject)
      .find((one) => one.source === source)?.settings
    const inFile = trials.filter(({ path }) => path.length === index + 1)
    const tried = new Set(inFile.map(({ path }) => path.join('.')))
    // An object that is refused for a key that it lacks can show nothing about its other keys.
    const incomplete = new Set([...refused].filter((path) => !tried.has(path)).map((path) => path.split('.')[0]))
    for (const trial of inFile) {
      if (refused.has(trial.path.join('.')) || incomplete.has(trial.path[0])) kinds.set(trial, 'strict')
      else if (kept || refused.size === 0) kinds.set(trial, kindOf(trial, valueAt(kept, trial.path)))
    }
  }
  const rest = await kindsOf(
    judge,
    trials.filter((trial) => !kinds.has(trial)),
    rounds - 1,
  )
  return rest && new Map([...kinds, ...rest])
}

function keyPathsOf(settings: Settings, above: string[] = []): string[][] {
  return Object.entries(settings).flatMap(([key, value]) => {
    if (!/^[\w$ -]{1,48}$/.test(key) || key === '__proto__') return []
    const path = [...above, key]
    return [
      path,
      ...(isDictionary(value) && path.length < SLOTS.length && !FREE_FORM.test(key) ? keyPathsOf(value, path) : []),
    ]
  })
}

export interface KeyKinds {
  lenient: string[][]
  unknown: string[][]
  /** Whether the object that holds this key drops the keys that it does not know. */
  isSieved(path: string[]): boolean
}

/** No client knows this key, so it shows what an object does with an unknown one. */
const CONTROL = 'carryoverControl'

const parentOf = (path: string[]): string => path.slice(0, -1).join('.')

const pathsOf = (kinds: Map<Trial, Kind>, wanted: Kind): string[][] =>
  [...kinds].flatMap(([{ path }, kind]) => (kind === wanted ? [path] : []))

/** The keys of these files, by what the client makes of them. Undefined when it does not answer. */
export async function classifyKeys(judge: Judge, files: Settings[]): Promise<KeyKinds | undefined> {
  const given = files.flatMap((file) => keyPathsOf(file)).slice(0, MOST_KEYS)
  const controls = given.map((path) => [...path.slice(0, -1), CONTROL])
  const paths = new Map([...given, ...controls].map((path) => [path.join('.'), path]))
  const kinds = await kindsOf(
    judge,
    [...paths.values()].map((path) => ({ path, value: MISFIT })),
  )
  if (!kinds) return undefined
  const [dropped, passed] = [pathsOf(kinds, 'lenient'), pathsOf(kinds, 'unknown')]
  const sieves = new Set(dropped.filter((path) => path.at(-1) === CONTROL).map(parentOf))
  const isSieved = (path: string[]): boolean => sieves.has(parentOf(path))
  const loose = new Set([...dropped, ...passed].map((path) => path.join('.')))
  // Below a key that is unknown or lenient, what becomes of a misfit says nothing.
  const isTelling = (path: string[]): boolean =>
    path.at(-1) !== CONTROL && !loose.has(parentOf(path)) && !loose.has(parentOf(path.slice(0, -1)))
  // In a sieve, a key is known if its own value stays.
  const ownValue = (path: string[]): unknown =>
    defused(
      files.map((file) => valueAt(file, path)).findLast((value) => value != null),
      path,
    )
  const doubtful = dropped
    .filter(isTelling)
    .filter(isSieved)
    .map((path) => ({ path, value: ownValue(path) }))
  const retried = await kindsOf(
    judge,
    doubtful.filter(({ value }) => value !== undefined),
  )
  if (!retried) return undefined
  return {
    lenient: dropped.filter((path) => isTelling(path) && !isSieved(path)),
    unknown: [...passed.filter(isTelling), ...pathsOf(retried, 'lenient')],
    isSieved,
  }
}

/** The values of lenient keys that the client drops. Only these are tried as they stand. */
export async function droppedValues(
  judge: Judge,
  settings: Settings,
  { lenient }: KeyKinds,
): Promise<Complaint[] | undefined> {
  const copy = defused(settings)
  const trials = lenient
    .map((path) => ({ path, value: valueAt(copy, path) }))
    .filter(({ value }) => value !== undefined)
  const kinds = await kindsOf(judge, trials)
  const message = 'The key takes no such value, and Claude Code drops it without a word'
  return kinds && [...kinds].flatMap(([{ path }, kind]) => (kind === 'lenient' ? { path, message } : []))
}

const LETTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ']

/** One letter lost, added, changed or swapped, or the whole key in another style, such as `clean_up`. */
function slipsOf(key: string): string[] {
  const camel = key.trim().replace(/[-_ ]+(\w)/g, (_, letter: string) => letter.toUpperCase())
  const slips = [...key, ''].flatMap((letter, index) => {
    const [before, after] = [key.slice(0, index), key.slice(index + 1)]
    const edits = LETTERS.flatMap((other) => [before + other + after, before + other + letter + after])
    return [before + after, before + after.slice(0, 1) + letter + after.slice(1), ...edits]
  })
  return [...new Set([camel, camel.charAt(0).toLowerCase() + camel.slice(1), key.toLowerCase(), ...slips])].filter(
    (slip) => slip && slip !== key,
  )
}

/** A key at the top may have been meant for one of these. */
const SECTIONS = ['permissions', 'sandbox']

/** For each unknown key that is one slip from a real one, or outside its section, the real key's path. */
export async function misspellings(
  judge: Judge,
  { unknown, isSieved }: KeyKinds,
): Promise<{ path: KeyPath; real: string[] }[] | undefined> {
  const trials = unknown.slice(0, MOST_UNKNOWN_KEYS).map((path) => {
    const moved = path.length === 1 ? SECTIONS.map((section) => [section, ...path]) : []
    const respelt = slipsOf(path.at(-1) ?? '').map((slip) => [...path.slice(0, -1), slip])
    // The client answers for an alias under the key that it stands for.
    const trialOf = (real: string[]) => ({ real, path: real.with(0, canonicalKey(real[0] ?? '')), value: MISFIT })
    return { path, slips: [...moved, ...respelt].map(trialOf) }
  })
  const kinds = await kindsOf(
    judge,
    trials.flatMap(({ slips }) => slips),
  )
  if (!kinds) return undefined
  return trials.flatMap(({ path, slips }) => {
    const isDropTelling = (slip: Trial): boolean => slip.path.length === path.length && !isSieved(path)
    const found = slips.find(
      (slip) => kinds.get(slip) === 'strict' || (kinds.get(slip) === 'lenient' && isDropTelling(slip)),
    )
    return found ? { path, real: found.real } : []
  })
}
