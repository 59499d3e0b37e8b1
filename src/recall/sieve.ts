// Holds a run's calls as they are read, so that a search of any size runs in the same memory.
import type { Item } from './items.ts'
import { rank } from './rank.ts'
import { type Excerpt, excerptOf, MOST_EXCERPTS, shows } from './search.ts'

/** Most runs are smaller, and are searched whole. */
const MOST_CHARACTERS = 6_000_000
/** What holding an item costs besides its text. */
const CHARACTERS_TO_HOLD = 500
/** Far more than an answer shows, since some may yet prove to be rewound or still in the context. */
const MOST_PARTS = 600

/** Of the items, the parts that answer the query best, in their order. A line's repeats get only the room that is left. */
function bestParts<Of extends Item>(items: readonly Of[], query: string): Of[] {
  const lines = new Set<string>()
  const ranked = rank(items, query, MOST_EXCERPTS)
  const firsts = ranked.filter(({ line }) => !lines.has(line) && lines.add(line))
  const kept = new Map<Of, Excerpt[]>()
  let count = 0
  for (const candidate of new Set([...firsts.slice(0, MOST_PARTS / 2), ...ranked])) {
    const own = kept.get(candidate.item) ?? []
    if (own.some((excerpt) => shows(excerpt, candidate))) continue
    kept.set(candidate.item, [...own, excerptOf(candidate)])
    if (++count === MOST_PARTS) break
  }
  return items.flatMap((item) =>
    (kept.get(item) ?? []).map(({ text, offset, length }) => ({
      ...item,
      // A slice would keep all of its text in memory.
      text: JSON.parse(JSON.stringify(text)),
      part: { from: offset, of: length },
    })),
  )
}

export function sieveFor<Of extends Item>(query: string): { held: Of[]; add(item: Of): void } {
  let size = 0
  return {
    held: [],
    add(item) {
      this.held.push(item)
      size += item.text.length + CHARACTERS_TO_HOLD
      if (size <= MOST_CHARACTERS) return
      this.held = bestParts(this.held, query)
      size = this.held.length * CHARACTERS_TO_HOLD * 2
    },
  }
}
