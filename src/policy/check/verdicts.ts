// All that the installed client says of a policy's files.
import type { Host } from '../../../platforms/platform.ts'
import type { Layer } from '../diagnosis.ts'
import { findJudge, type Judge } from '../judge.ts'
import { overlaps } from '../origins.ts'
import { type KeyPath, keyText, withoutAliases } from '../settings.ts'
import { complaintsAbout } from './complaints.ts'
import { classifyKeys, droppedValues, MOST_UNKNOWN_KEYS, misspellings } from './keys.ts'
import type { Refusal } from './skipped.ts'

export interface Verdicts {
  /** The version of the client that judged. */
  client?: string
  complaints: Refusal[]
  /** The keys that the client does not know, with the real key where one is a slip away. */
  unknownKeys: { path: KeyPath; real?: string[] }[]
  /** Where no session may start: the keys that are either unknown, or known and lenient. */
  unsureKeys?: KeyPath[]
  /** Whole sentences. */
  unchecked: string[]
  /** Whole sentences on what no check can judge. */
  notes: string[]
}

/** Lenient keys that we go by ourselves, and so know to be real. */
const RANKING_KEY = /^(?:appendPlugins|prependPlugins|managedSourcesBehavior)$/

const CLIENTS_AT_ONCE = 4

/** Each run of the client takes some 200 MB. */
async function inTurns<Item, Value>(items: readonly Item[], work: (item: Item) => Promise<Value>): Promise<Value[]> {
  const values: Value[] = []
  for (let at = 0; at < items.length; at += CLIENTS_AT_ONCE) {
    values.push(...(await Promise.all(items.slice(at, at + CLIENTS_AT_ONCE).map(work))))
  }
  return values
}

async function aboutKeys(judge: Judge, layers: readonly Layer[], wantsSpelling: boolean) {
  const kinds = await classifyKeys(
    judge,
    layers.map(({ settings }) => settings),
  )
  if (!kinds) return undefined
  const [dropped, misspelt] = await Promise.all([
    inTurns(layers, ({ settings }) => droppedValues(judge, settings, kinds)),
    wantsSpelling ? misspellings(judge, kinds) : [],
  ])
  if (!misspelt || dropped.includes(undefined)) return undefined
  return { dropped, unknown: kinds.unknown.map((path) => misspelt.find((one) => one.path === path) ?? { path }) }
}

export async function askClient(host: Host, given: readonly Layer[], wantsSpelling: boolean): Promise<Verdicts> {
  const layers = given
    .filter(({ settings }) => Object.keys(settings).length > 0)
    .map(({ place, settings }) => ({ place, settings: withoutAliases(settings) }))
  const nothing = { complaints: [], unknownKeys: [], unchecked: [], notes: [] }
  if (layers.length === 0) return nothing
  const judge = await findJudge(host)
  if ('cause' in judge) {
    return {
      ...nothing,
      unchecked: [`Values, permission rules and the spelling of keys were not checked. ${judge.cause} ${judge.fix}`],
    }
  }
  const [reports, keys] = await Promise.all([
    inTurns(layers, ({ settings }) => complaintsAbout(judge, settings)),
    aboutKeys(judge, layers, wantsSpelling),
  ])
  const all = layers.flatMap(({ place }, index) => {
    const reported = reports[index] ?? []
    const silent = keys?.dropped[index]?.filter(({ path }) => !reported.some((one) => overlaps(one.path, path))) ?? []
    return [...reported, ...silent].map((complaint) => ({ ...complaint, place }))
  })
  const unchecked = layers.flatMap(({ place }, index) =>
    reports[index]
      ? []
      : `The values and permission rules in ${place} were not checked: "claude doctor" gave no report.`,
  )
  const notes = all
    .filter(({ isUnjudged }) => isUnjudged)
    .map(({ path, place }) => `Claude Code judges ${keyText(path)} in ${place} only once it is installed.`)
  if (judge.activePlace) {
    unchecked.push(
      `Unknown keys, and values that are dropped silently, were not all found: that takes a session, which would act on ${judge.activePlace}. Run "carryover policy check" on an unmanaged machine, such as in CI.`,
    )
  }
  const why = "Claude Code gave no answer; this machine's own policy may keep it from starting"
  if (!keys) unchecked.push(`The spelling of keys, and values that are dropped silently, were not checked. ${why}.`)
  else if (wantsSpelling && keys.unknown.length > MOST_UNKNOWN_KEYS) {
    unchecked.push(
      `Of ${keys.unknown.length} unknown keys, the spelling of only the first ${MOST_UNKNOWN_KEYS} was checked.`,
    )
  }
  return {
    client: reports.some(Boolean) ? judge.version : undefined,
    complaints: all.filter(({ isUnjudged }) => !isUnjudged),
    unknownKeys: keys?.unknown.filter((one) => !judge.activePlace || 'real' in one) ?? [],
    unsureKeys: judge.activePlace
      ? keys?.unknown.map(({ path }) => path).filter(([key]) => !RANKING_KEY.test(`${key}`))
      : [],
    unchecked,
    notes,
  }
}
