// What the client's complaints mean once the files are managed ones, where it skips a part and keeps the rest.
import type { Problem } from '../../shared/problem.ts'
import type { Layer } from '../diagnosis.ts'
import { asRead, policyKeys } from '../in-force.ts'
import { lookUpIn, placedLeaves } from '../origins.ts'
import { isRestriction } from '../ranking.ts'
import { isDictionary, type KeyPath, keyText, type Settings, valueAt } from '../settings.ts'
import type { Complaint } from './complaints.ts'

export type Refusal = Complaint & { place: string }

/** The client's words on a malformed hook that decides permissions. */
const isLostGate = ({ message }: Refusal): boolean => message.includes('hook that cannot be loaded')

const isLostRule = ({ path }: Refusal): boolean => path[0] === 'permissions' && /^(?:deny|ask)$/.test(String(path[1]))

/** What else a file loses with such a fault. */
const FOLLOWERS = [
  { after: isLostGate, key: 'hooks', cause: 'a malformed PreToolUse or PermissionRequest hook' },
  { after: isLostRule, key: 'permissions.allow', cause: 'an invalid deny or ask rule' },
  { after: isLostRule, key: 'permissions.additionalDirectories', cause: 'an invalid deny or ask rule' },
]

/** The complaints that are no mere doubts, and the values that go with them. */
export function refusalsOf(layers: readonly Layer[], complaints: Refusal[]): Refusal[] {
  const refusals = complaints.filter(({ isDoubt }) => !isDoubt)
  const followers = layers.flatMap(({ place, settings }) =>
    FOLLOWERS.flatMap(({ after, key, cause }) => {
      const path = key.split('.')
      const isLost = valueAt(settings, path) && refusals.some((one) => one.place === place && after(one))
      return isLost ? { place, path, message: `It is skipped, since this file has ${cause}.` } : []
    }),
  )
  return [...refusals, ...followers]
}

const nameOf = (place: string, path: KeyPath): string => JSON.stringify([place, ...path])

/** The layers without the refused values that would replace or join another file's. A restriction holds even so. */
export function withoutSkipped(layers: readonly Layer[], refusals: Refusal[]): Layer[] {
  const given = lookUpIn(placedLeaves(layers))
  const skipped = new Set(
    refusals.flatMap(({ path, place }) => {
      if (path.some((step) => typeof step === 'number') || isRestriction(keyText(path))) return []
      const leaves = given(path.map(String))
      const own = leaves.filter((leaf) => leaf.place === place)
      return own.length < leaves.length ? own.map((leaf) => nameOf(place, leaf.path)) : []
    }),
  )
  const kept = (place: string, settings: Settings, above: string[]): Settings =>
    Object.fromEntries(
      Object.entries(settings).flatMap(([key, value]) => {
        const path = [...above, key]
        if (skipped.has(nameOf(place, path))) return []
        if (!isDictionary(value) || Object.keys(value).length === 0) return [[key, value]]
        const rest = kept(place, value, path)
        return Object.keys(rest).length > 0 ? [[key, rest]] : []
      }),
    )
  return layers.map(({ place, settings }) => ({ place, settings: kept(place, asRead(settings), []) }))
}

/** A malformed hook of that kind stops Claude Code where it leaves the policy with no valid value at all. */
export function stoppingHook(layers: readonly Layer[], refusals: Refusal[]): Problem | undefined {
  const gate = refusals.find(isLostGate)
  if (!gate) return undefined
  const refused = new Set(refusals.map(({ place, path }) => nameOf(place, path)))
  const holdsValue = (place: string, path: KeyPath, value: unknown): boolean => {
    if (value === null || refused.has(nameOf(place, path))) return false
    if (typeof value !== 'object' || (Array.isArray(value) && value.length === 0)) return true
    return Object.entries(value).some(([key, inner]) =>
      holdsValue(place, [...path, Array.isArray(value) ? Number(key) : key], inner),
    )
  }
  const hasPolicy = layers.some(({ place, settings }) =>
    policyKeys(settings).some((key) => holdsValue(place, [key], settings[key])),
  )
  if (hasPolicy) return undefined
  return {
    cause: `${keyText(gate.path)} in ${gate.place} is malformed, and the policy has no other valid setting. That stops Claude Code for every user of this machine.`,
    fix: `An admin fixes ${gate.place}: "carryover policy check" on it says how.`,
  }
}
