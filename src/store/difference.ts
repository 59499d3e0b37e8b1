// How one JSON value differs from another. It knows no field by name, so whatever a ledger gains is stored in step.

/** A value as it stood: each item of a list, and anything else that has no fields, as its JSON. */
export type Snapshot = string | string[] | Map<string, Snapshot>

/** A list is made of stretches of the earlier one, as `[start, end]`, and of new items. */
export type Difference =
  | { is: unknown }
  | { list: ([number, number] | { is: unknown })[] }
  | { fields: [string, Difference][]; gone: string[] }

/** A damaged file could otherwise double a list at each handoff. */
const MOST_REPEATS = 10_000

export function snapshotOf(value: unknown): Snapshot {
  if (Array.isArray(value)) return value.map((item) => JSON.stringify(item ?? null))
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  const fields = Object.entries(value).filter(([, field]) => field !== undefined)
  return new Map(fields.map(([name, field]) => [name, snapshotOf(field)]))
}

/** Undefined where nothing has changed. */
export function differenceOf(before: Snapshot | undefined, now: Snapshot): Difference | undefined {
  if (typeof now === 'string') return now === before ? undefined : { is: JSON.parse(now) }
  if (Array.isArray(now)) {
    const earlier = Array.isArray(before) ? before : []
    const list: ([number, number] | { is: unknown })[] = []
    let places: Map<string, number> | undefined
    for (const [index, item] of now.entries()) {
      const last = list.at(-1)
      if (Array.isArray(last) && earlier[last[1]] === item) last[1]++
      else {
        if (earlier[index] !== item) places ??= new Map(earlier.map((one, place) => [one, place]))
        const place = earlier[index] === item ? index : places?.get(item)
        list.push(place === undefined ? { is: JSON.parse(item) } : [place, place + 1])
      }
    }
    return { list }
  }
  const earlier = before instanceof Map ? before : new Map<string, Snapshot>()
  const fields = [...now].flatMap(([name, field]): [string, Difference][] => {
    const difference = differenceOf(earlier.get(name), field)
    return difference ? [[name, difference]] : []
  })
  return { fields, gone: [...earlier.keys()].filter((name) => !now.has(name)) }
}

/** The later value. Given no earlier one, it is what was new. */
export function applyDifference(before: unknown, difference: Difference): unknown {
  if ('is' in difference) return difference.is
  if ('list' in difference) {
    const earlier = Array.isArray(before) ? before : []
    const list: unknown[] = []
    for (const part of difference.list) {
      for (const item of Array.isArray(part) ? earlier.slice(...part) : [part.is]) list.push(item)
      if (list.length > earlier.length + difference.list.length + MOST_REPEATS) throw new Error('it repeats too much')
    }
    return list
  }
  const fields = new Map(typeof before === 'object' && !Array.isArray(before) ? Object.entries(before ?? {}) : [])
  for (const name of difference.gone) fields.delete(name)
  for (const [name, field] of difference.fields) fields.set(name, applyDifference(fields.get(name), field))
  return Object.fromEntries(fields)
}
