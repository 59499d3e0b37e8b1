// `carryover policy explain`: the policy in force, where each value comes from, and what loses. Secrets are hidden.
import type { Host } from '../../platforms/platform.ts'
import { ProblemError } from '../shared/problem.ts'
import { type Refusal, refusalsOf, stoppingHook, withoutSkipped } from './check/skipped.ts'
import { askClient, type Verdicts } from './check/verdicts.ts'
import type { Findings, Source } from './diagnosis.ts'
import { inForce } from './in-force.ts'
import { inspect } from './inspect.ts'
import { lossesOf, summaryOf } from './lost.ts'
import { lookUpIn, missingFrom, type PlacedLeaf, printOf, type Traced, trace } from './origins.ts'
import { brokenPolicy, unreadablePolicy } from './refusals.ts'
import { shown } from './secrets.ts'
import { EXCESS_FIX, excessOf, type KeyPath, keyText, valueAt, withoutAliases } from './settings.ts'
import { SERVER_UNKNOWN } from './sources.ts'

export interface SourcedValue {
  value: unknown
  source: string
  /** A path or a registry key. */
  file: string
  /** Why Claude Code does not take it as written. */
  invalid?: string
}

export interface KeyedValue extends SourcedValue {
  key: string
  path: string[]
}

export interface ExplainedValue extends KeyedValue {
  items?: SourcedValue[]
  beats: KeyedValue[]
  /** The installed Claude Code does not know this key. */
  isUnknown?: true
}

export interface ExplainedSource {
  kind: Source['kind']
  name: string
  state: 'in force' | 'merged' | 'hidden'
  files: string[]
  /** For a hidden source. */
  loses?: { summary: string; values: KeyedValue[]; stillRead: KeyedValue[] }
}

export interface Explanation {
  /** False where a file stops Claude Code, so that no policy is in force at all. */
  ok: boolean
  /** Whether server-managed settings can apply, though none are saved. They would outrank `sources`. */
  isServerUnknown: boolean
  /** Highest rank first. */
  sources: ExplainedSource[]
  values: ExplainedValue[]
  /** Whole sentences on what is broken or unknown. */
  notes: string[]
}

function notesOn({ host, broken, unreadable, unseen, helperPlace, winner, login, serverCache }: Findings): string[] {
  const isLoginKnown = login.kind !== 'unknown'
  return [
    ...[...broken.map(brokenPolicy), ...unreadable.map(unreadablePolicy)].map(({ cause }) => cause),
    ...unseen.map(({ place, fault }) => `${place} ${fault}. A policy there would hide the managed files.`),
    ...(helperPlace
      ? [`The policyHelper in ${helperPlace} replaces all of this. It is never run here, so its policy is unknown.`]
      : []),
    ...(serverCache === 'missing' ? [SERVER_UNKNOWN] : []),
    ...(serverCache === 'found'
      ? [`The server-managed settings are those that Claude Code last saved for ${host.user.name}.`]
      : []),
    ...(serverCache === 'unused'
      ? []
      : [`It saves none that await the user's consent, though "claude -p" applies them.`]),
    ...(winner?.kind === 'server' && !isLoginKnown ? ['The login is unknown, and some logins do not use them.'] : []),
  ]
}

async function findingsOf(host: Host): Promise<Findings> {
  const findings = await inspect(host)
  for (const { place, settings } of findings.sources.flatMap(({ layers }) => layers)) {
    const excess = excessOf(settings)
    if (excess) throw new ProblemError(`${place} ${excess}.`, EXCESS_FIX)
  }
  return findings
}

/** Pure, given what the machine shows and what a client said of its layers. `key` narrows it to one key. */
export function explanationOf(
  findings: Findings,
  { complaints, unknownKeys, unsureKeys = [], unchecked }: Verdicts,
  key?: string,
): Explanation {
  const { sources, winner, hidden, layers } = findings
  const refusals = refusalsOf(layers, complaints)
  const taken = withoutSkipped(layers, refusals)
  const policy = inForce(taken)
  const stopper = stoppingHook(layers, refusals)
  const isAsked = ({ path }: { path: KeyPath }): boolean => {
    const [one, other] = [`${path.join('.')}.`, `${key}.`]
    return key === undefined || one.startsWith(other) || other.startsWith(one)
  }
  const sourceOf = new Map(sources.flatMap(({ name, layers }) => layers.map(({ place }) => [place, name])))
  const among = (paths: KeyPath[]) => lookUpIn(paths.map((path) => ({ path: path.map(String), value: true })))
  const unknownPaths = unknownKeys.map(({ path }) => path)
  const [unknown, maybeUnknown] = [among(unknownPaths), among([...unknownPaths, ...unsureKeys])]
  const sourced = (path: KeyPath, value: unknown, file: string): SourcedValue => ({
    value: shown(path, value, maybeUnknown(path.map(String)).length > 0),
    source: sourceOf.get(file) ?? '',
    file,
  })
  const keyed = ({ path, value, place }: PlacedLeaf): KeyedValue => ({
    key: keyText(path),
    path,
    ...sourced(path, value, place),
  })
  const losersAt = lookUpIn(
    missingFrom(
      policy,
      sources.toReversed().flatMap((source) => source.layers),
    ).reverse(),
  )
  const isHidden = new Set(hidden.flatMap((source) => source.layers.map(({ place }) => place)))
  const refusalsAt = lookUpIn(refusals.map((value) => ({ path: value.path.map(String), value })))

  const unshown = new Set(refusals.filter(isAsked))
  const shownWith = (refusal?: Refusal): string | undefined => {
    if (refusal) unshown.delete(refusal)
    return refusal?.message
  }

  function explained(leaf: Traced): ExplainedValue {
    const { path, items } = leaf
    const about = refusalsAt(path).map(({ value }) => value)
    const isAboutItem = (one: Refusal): boolean => items !== undefined && one.path.length > path.length
    const itemOf = (one: Refusal): unknown =>
      valueAt(
        withoutAliases(layers.find(({ place }) => place === one.place)?.settings ?? {}),
        one.path.slice(0, path.length + 1),
      )
    const byItem = new Map(
      about
        .filter(isAboutItem)
        .map((one) => [printOf(itemOf(one)), one] as const)
        .reverse(),
    )
    const ofWhole = (place: string): Refusal | undefined =>
      about.find((one) => one.place === place && !isAboutItem(one))
    return {
      ...keyed(leaf),
      invalid: shownWith(ofWhole(leaf.place)),
      items: items?.map(({ value, place }) => ({
        ...sourced([...path, 0], value, place),
        invalid: shownWith(byItem.get(printOf(value)) ?? ofWhole(place)),
      })),
      // A hidden source's list is not beaten but lost, and is shown with that source.
      beats: losersAt(path)
        .filter(({ value, place }) => !(items && Array.isArray(value) && isHidden.has(place)))
        .map((loser) => ({ ...keyed(loser), invalid: ofWhole(loser.place)?.message })),
      ...(unknown(path).length > 0 && { isUnknown: true }),
    }
  }

  const losses = lossesOf(findings)
  function described(source: Source): ExplainedSource {
    const { kind, name } = source
    const files = source.layers.map(({ place }) => place)
    const loss = losses.find((one) => one.source === source)
    if (!loss) return { kind, name, state: source === winner ? 'in force' : 'merged', files }
    const [lost, stillRead] = [loss.lost.filter(isAsked), loss.stillRead.filter(isAsked)]
    return {
      kind,
      name,
      state: 'hidden',
      files,
      loses: { summary: summaryOf(lost), values: lost.map(keyed), stillRead: stillRead.map(keyed) },
    }
  }

  const values = trace(policy, taken).filter(isAsked).map(explained)
  const skipped = [...unshown].map(
    ({ path, place, message }) => `${keyText(path)} in ${place} is not taken as written: ${message}`,
  )
  return {
    ok: !stopper && findings.broken.every(({ isPassedOver }) => isPassedOver && winner),
    isServerUnknown: findings.serverCache === 'missing',
    sources: sources.map(described),
    values,
    notes: [...(stopper ? [stopper.cause] : []), ...notesOn(findings), ...skipped, ...unchecked],
  }
}

/** `judging` is the machine whose client judges the values. For an image it is this one. */
export async function explainPolicy(host: Host, judging: Host, key?: string): Promise<Explanation> {
  const findings = await findingsOf(host)
  return explanationOf(findings, await askClient(judging, findings.layers, false), key)
}
