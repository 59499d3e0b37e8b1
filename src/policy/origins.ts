// Which layer each value of a policy comes from, and which values lose.
import type { Layer } from './diagnosis.ts'
import { asRead } from './in-force.ts'
import { isDictionary, isNoValue, isReplacedWhole, type KeyPath, type Settings } from './settings.ts'

/** A value that is not merged key by key: a scalar, a list, or an object that replaces another whole. */
export interface Leaf {
  path: string[]
  value: unknown
}

export type PlacedLeaf = Leaf & { place: string }

export interface Traced extends PlacedLeaf {
  /** For a list: each item, with the first layer that has it. */
  items?: { value: unknown; place: string }[]
}

function leavesOf(settings: Settings, above: string[] = []): Leaf[] {
  return Object.entries(settings).flatMap(([key, value]) => {
    const path = [...above, key]
    const isBranch = isDictionary(value) && Object.keys(value).length > 0 && !isReplacedWhole(path)
    return isBranch ? leavesOf(value, path) : [{ path, value }]
  })
}

/** Equal for equal JSON values, whatever the order of their keys. */
export const printOf = (value: unknown): string =>
  typeof value !== 'object'
    ? JSON.stringify(value)
    : JSON.stringify(value, (_key, inner) =>
        isDictionary(inner) ? Object.fromEntries(Object.entries(inner).sort()) : inner,
      )

export const placedLeaves = (layers: readonly Layer[]): PlacedLeaf[] =>
  layers.flatMap(({ place, settings }) => leavesOf(asRead(settings)).map((leaf) => ({ ...leaf, place })))

/** Whether one path is the other, or lies below or above it. */
export const overlaps = (one: KeyPath, other: KeyPath): boolean =>
  one.every((key, index) => index >= other.length || key === other[index])

/** Gives those of these leaves that overlap a path, in their order. */
export function lookUpIn<Found extends Leaf>(leaves: Found[]): (path: string[]) => Found[] {
  const starts = (path: string[]): string[] => path.map((_, index) => JSON.stringify(path.slice(0, index + 1)))
  const [at, below] = [new Map<string, number[]>(), new Map<string, number[]>()]
  for (const [index, { path }] of leaves.entries()) {
    for (const [depth, start] of starts(path).entries()) {
      const map = depth === path.length - 1 ? at : below
      if (!map.get(start)?.push(index)) map.set(start, [index])
    }
  }
  return (path) =>
    [...starts(path).flatMap((start) => at.get(start) ?? []), ...(below.get(JSON.stringify(path)) ?? [])]
      .sort((one, other) => one - other)
      .flatMap((index) => leaves[index] ?? [])
}

/** The values of `policy`, each with the layer that gave it. The layers come lowest precedence first. */
export function trace(policy: Settings, layers: readonly Layer[]): Traced[] {
  const given = lookUpIn(placedLeaves(layers))
  return leavesOf(policy).map(({ path, value }) => {
    const candidates = given(path).filter((leaf) => isNoValue(path, value) || !isNoValue(leaf.path, leaf.value))
    const place = candidates.at(-1)?.place ?? ''
    if (!Array.isArray(value)) return { path, value, place }
    // A value of another kind cuts off the lists before it.
    const from = isReplacedWhole(path) ? -1 : candidates.findLastIndex((leaf) => !Array.isArray(leaf.value)) + 1
    const placed = candidates
      .slice(from)
      .flatMap((leaf) => [leaf.value].flat().map((item) => [printOf(item), leaf.place] as const))
    const firstPlace = new Map(placed.reverse())
    const unique = new Map(value.map((item) => [printOf(item), item]))
    const items = [...unique].map(([print, item]) => ({ value: item, place: firstPlace.get(print) ?? place }))
    return { path, value: [...unique.values()], place, items }
  })
}

/** What these layers set and `policy` lacks. Of a list, only the items that it lacks. */
export function missingFrom(policy: Settings, layers: readonly Layer[]): PlacedLeaf[] {
  const inForce = new Map(leavesOf(policy).map(({ path, value }) => [JSON.stringify(path), value]))
  return placedLeaves(layers).flatMap((leaf) => {
    if (isNoValue(leaf.path, leaf.value)) return []
    const kept = inForce.get(JSON.stringify(leaf.path))
    if (printOf(leaf.value) === printOf(kept) || (printOf(leaf.value) === '{}' && !isReplacedWhole(leaf.path)))
      return []
    if (!Array.isArray(leaf.value) || !Array.isArray(kept)) return [leaf]
    const prints = new Set(kept.map(printOf))
    const value = leaf.value.filter((item) => !prints.has(printOf(item)))
    return value.length > 0 ? [{ ...leaf, value }] : []
  })
}
