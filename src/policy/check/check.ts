// `carryover policy check`: what is wrong with a policy's files, wherever they lie.
import type { Host } from '../../../platforms/platform.ts'
import type { Problem } from '../../shared/problem.ts'
import { inForce } from '../in-force.ts'
import { lookUpIn, missingFrom, placedLeaves } from '../origins.ts'
import { DROP_IN_FOLDER, MANAGED_FILE } from '../places.ts'
import {
  asObject,
  EXCESS_FIX,
  excessOf,
  ignoredAliases,
  isNoValue,
  type KeyPath,
  keyText,
  type Settings,
  spellingIn,
  valueAt,
} from '../settings.ts'
import { type CheckedFile, isJson, linesOf } from './lines.ts'
import { type PluginFault, pluginFaults } from './plugins.ts'
import { refusalsOf, withoutSkipped } from './skipped.ts'
import { askClient, type Verdicts } from './verdicts.ts'

type Code =
  | 'unreadable'
  | 'invalid-value'
  | 'doubtful-rule'
  | 'duplicate-key'
  | 'misspelt-key'
  | 'ignored-alias'
  | 'overridden'
  | 'never-read'
  | 'no-effect'
  | PluginFault['code']

export interface PolicyFinding extends Problem {
  severity: 'error' | 'warning'
  /** Stable: scripts and the docs refer to it. */
  code: Code
  file: string
  /** Left out where the whole file is meant, or the file has no lines. */
  line?: number
}

export interface PolicyReport {
  files: string[]
  /** The version of Claude Code that judged. */
  client?: string
  /** By file and line. */
  findings: PolicyFinding[]
  /** Whole sentences on what could not be checked. */
  unchecked: string[]
  /** Whole sentences that call for no change. */
  notes: string[]
}

/** A policy as it was read. */
export interface CheckInput {
  layers: readonly CheckedFile[]
  broken: readonly (Problem & { place: string; line?: number })[]
  unread: readonly string[]
}

/** A finding whose line is still to be found. */
type Fault = Problem & { code: Code; place: string; path?: KeyPath; line?: number }

/** A policy with more is beyond putting right finding by finding. */
const MOST_FINDINGS = 2000

const isError = ({ code }: Pick<Fault, 'code'>): boolean => code === 'unreadable' || code === 'invalid-value'

/** A property list's dates and numbers as Claude Code gets them. */
function asJson(file: CheckedFile): CheckedFile {
  const plain = (_key: string, value: unknown): unknown => (typeof value === 'bigint' ? Number(value) : value)
  return file.plist ? { ...file, settings: JSON.parse(JSON.stringify(file.settings, plain)) } : file
}

function unreadable(file: CheckedFile): Fault[] {
  const { place, bytes, settings } = file
  if (isJson(file) && bytes[0] === 0xfe) {
    const cause = `${place} is saved as big-endian UTF-16, which stops Claude Code.`
    return [{ code: 'unreadable', place, line: 1, cause, fix: 'Save it as UTF-8.' }]
  }
  const wrapper = 'PayloadContent' in settings ? 'PayloadContent' : typeof settings.Settings === 'string' && 'Settings'
  if (wrapper) {
    const cause = `${place} holds its policy inside ${wrapper}, where Claude Code does not look in JSON.`
    const fix = 'Name the profile or .reg file itself, or move the settings to the top of this file.'
    return [{ code: 'unreadable', place, cause, fix }]
  }
  const excess = excessOf(settings)
  return excess ? [{ code: 'unreadable', place, cause: `${place} ${excess}.`, fix: EXCESS_FIX }] : []
}

const neverRead = (place: string): Fault => ({
  code: 'never-read',
  place,
  cause: `Claude Code never reads ${place}.`,
  fix: `Name it as a path of its own, remove it, or rename it: in a folder only ${MANAGED_FILE} and ${DROP_IN_FOLDER}/*.json are read, and no name that starts with a dot.`,
})

const aliasFaults = ({ place, settings }: CheckedFile): Fault[] =>
  ignoredAliases(settings).map(([key, alias]) => ({
    code: 'ignored-alias',
    place,
    path: [alias],
    cause: `${alias} is ignored, since this file has ${key} too.`,
    fix: `Move its entries into ${key}.`,
  }))

/** Elsewhere a key may be the admin's own name for something, with a dot in it. */
const SECTIONS = [[], ['permissions'], ['sandbox']]

const dottedKeys = ({ place, settings }: CheckedFile): Fault[] =>
  SECTIONS.flatMap((section) =>
    Object.keys(asObject(valueAt(settings, section)))
      .filter((key) => /^\w+\.\w\S*$/.test(key))
      .map((key) => ({
        code: 'misspelt-key',
        place,
        path: [...section, key],
        cause: `Claude Code does not read "${key}" as a path, and ignores it.`,
        fix: `Nest it: "${key.replace('.', '": { "')}": ... }.`,
      })),
  )

function overridden(all: readonly CheckedFile[], { complaints }: Verdicts): Fault[] {
  const files = withoutSkipped(all, refusalsOf(all, complaints))
  const given = lookUpIn(placedLeaves(files))
  return missingFrom(inForce(files), files.slice(0, -1)).flatMap(({ path, place }) => {
    const winner = given(path).findLast((leaf) => !isNoValue(leaf.path, leaf.value))?.place
    if (path[0] === '$schema') return []
    const cause = `${keyText(path)} has no effect: ${winner} comes later and sets it otherwise.`
    return { code: 'overridden', place, path, cause, fix: 'Set it in one of the two files.' }
  })
}

const sentence = (text: string): string => text.replace(/\.?$/, '.')

const asSpelt = (path: KeyPath, file?: { settings: Settings }): KeyPath =>
  path.map((key, index) => (file && index === 0 ? spellingIn(file.settings, String(key)) : key))

function clientFaults(files: readonly CheckedFile[], { complaints, unknownKeys }: Verdicts): Fault[] {
  const refused = complaints.map(({ place, path, message, fix, isDoubt }): Fault => {
    const key = keyText(
      asSpelt(
        path,
        files.find((file) => file.place === place),
      ),
    )
    const cause = sentence(isDoubt ? message : `Claude Code does not take ${key} as written: ${message}`)
    const code = isDoubt ? 'doubtful-rule' : 'invalid-value'
    return {
      code,
      place,
      path,
      cause,
      fix: fix ?? `Correct or remove ${path[0] === 'permissions' && path.length > 2 ? 'the rule' : key}.`,
    }
  })
  const misspelt = unknownKeys.flatMap(({ path, real }) =>
    files
      .filter(({ settings }) => real && valueAt(settings, path) !== undefined)
      .map(({ place }): Fault => {
        const cause = `Claude Code does not know ${keyText(path)}, and ignores it.`
        return {
          code: 'misspelt-key',
          place,
          path,
          cause,
          fix: real?.length === path.length ? `Rename it to ${real.at(-1)}.` : `Move it under ${real?.[0]}.`,
        }
      }),
  )
  const strangers = new Set(unknownKeys.flatMap(({ path, real }) => (path.length === 1 && !real ? path : [])))
  const inert = files.flatMap(({ place, settings }): Fault[] => {
    const keys = Object.keys(settings).filter((key) => key !== '$schema')
    if (keys.length === 0 || !keys.every((key) => strangers.has(key))) return []
    const cause = `Claude Code knows no key at the top of ${place}, so the file sets nothing.`
    return [{ code: 'no-effect', place, cause, fix: 'Move the settings to the top of the file.' }]
  })
  return [...refused, ...misspelt, ...inert]
}

/** `host` is the machine whose client judges. It need not be one that the policy is for. */
export async function checkPolicy(host: Host, { layers, broken, unread }: CheckInput): Promise<PolicyReport> {
  const unsound = layers.flatMap(unreadable)
  const files = layers.filter(({ place }) => !unsound.some((fault) => fault.place === place)).map(asJson)
  const asking = askClient(host, files, true)
  const located = new Map(files.map((file) => [file.place, { ...linesOf(file), settings: file.settings }]))
  const duplicates = [...located].flatMap(([place, { duplicates }]) =>
    duplicates.map(({ path, line }): Fault => {
      const cause = `${keyText(path)} comes again later in this file, so Claude Code ignores this one.`
      return { code: 'duplicate-key', place, line, cause, fix: 'Join the two.' }
    }),
  )
  const ours = [...duplicates, ...files.flatMap(aliasFaults), ...files.flatMap(dottedKeys), ...pluginFaults(files)]
  const verdicts = await asking
  const faults: Fault[] = [
    ...broken.map((fault): Fault => ({ ...fault, code: 'unreadable' })),
    ...unsound,
    ...clientFaults(files, verdicts),
    ...ours,
    ...overridden(files, verdicts),
    ...unread.map(neverRead),
  ]
  // No number of warnings may crowd out an error.
  const listed = [...faults.filter(isError), ...faults.filter((fault) => !isError(fault))].slice(0, MOST_FINDINGS)
  const findings = listed.map(({ code, place, path, line, cause, fix }): PolicyFinding => {
    const file = located.get(place)
    const severity = isError({ code }) ? 'error' : 'warning'
    return { severity, code, file: place, line: file && path ? file.lineOf(asSpelt(path, file)) : line, cause, fix }
  })
  const order = [...new Set([...layers, ...faults].map(({ place }) => place))]
  findings.sort(
    (one, other) => order.indexOf(one.file) - order.indexOf(other.file) || (one.line ?? 0) - (other.line ?? 0),
  )
  const more =
    faults.length > MOST_FINDINGS ? [`Only the first ${MOST_FINDINGS} of ${faults.length} findings are listed.`] : []
  const names = [...layers, ...broken].map(({ place }) => place)
  return {
    files: names,
    client: verdicts.client,
    findings,
    unchecked: verdicts.unchecked,
    notes: [...verdicts.notes, ...more],
  }
}

/** `policy.json:3`, as editors and CI logs link it. */
export const placeOf = ({ file, line }: PolicyFinding): string => (line === undefined ? file : `${file}:${line}`)
