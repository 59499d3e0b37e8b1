// Chooses a search's excerpts from its ranked lines.
import type { Item } from './items.ts'
import { type Candidate, rank } from './rank.ts'

export const MOST_EXCERPTS = 10
/** Where more lines than that hold all of the words, only so many get their context, and so many more are listed. */
const WITH_CONTEXT = 3
const MOST_LISTED = 40
const EXCERPT_CHARACTERS = 560

export interface Excerpt {
  item: Item
  /** Where the text begins in the whole item, and the length of that. */
  offset: number
  length: number
  text: string
  /** How many more times its best line occurs. */
  repeats: number
}

/** The position, or the one before it where it would part a surrogate pair, which no request may hold. */
export const boundary = (text: string, at: number): number => (text.charCodeAt(at) >> 10 === 0x37 ? at - 1 : at)

/** The line with as many whole lines around it as fit. */
export function excerptOf({ item, match: { start, end }, repeats }: Candidate, most = EXCERPT_CHARACTERS): Excerpt {
  const { text, part } = item
  const spare = most - (end - start)
  const from = Math.max(0, Math.min(start - Math.floor(spare * 0.4), text.length - most))
  const to = from + most
  const offset = boundary(text, from && from + text.slice(from, start).indexOf('\n') + 1)
  const last = to < text.length ? text.slice(end - 1, to).lastIndexOf('\n') : -1
  const shown = text.slice(offset, boundary(text, last < 0 ? to : end - 1 + last))
  return { item, offset: offset + (part?.from ?? 0), length: part?.of ?? text.length, text: shown, repeats }
}

export function shows({ item: own, offset, text }: Excerpt, { item, match, line }: Candidate): boolean {
  const start = match.start + (item.part?.from ?? 0)
  return own === item && offset <= start && start + line.length <= offset + text.length && text.includes(line)
}

/** The best first. After `MOST_EXCERPTS` come only single lines that hold all of the words. */
export function search(items: readonly Item[], query: string): Excerpt[] {
  const ranked = rank(items, query, MOST_EXCERPTS + MOST_LISTED)
  const isCrowded = new Set(ranked.flatMap(({ hasAll, line }) => (hasAll ? line : []))).size > MOST_EXCERPTS
  const excerpts: Excerpt[] = []
  const byLine = new Map<string, Excerpt>()
  for (const candidate of ranked) {
    const { item, match, line, hasAll, repeats } = candidate
    const key = item.who === 'user' ? `\n${line}` : line
    const same = byLine.get(key)
    // Two parts of one item can overlap.
    if (same && !(item.part && same.item.ref === item.ref)) same.repeats += 1 + repeats
    const showing = excerpts.find((excerpt) => shows(excerpt, candidate))
    if (same || (!showing && excerpts.length >= MOST_EXCERPTS + (hasAll ? MOST_LISTED : 0))) continue
    // A part of a long line may end just before what was asked for.
    const isAlone =
      excerpts.length >= (isCrowded ? WITH_CONTEXT : MOST_EXCERPTS) && (item.text[match.end - 1] ?? '\n') === '\n'
    const excerpt = showing ? { ...showing } : excerptOf(candidate, isAlone ? match.end - match.start : undefined)
    if (!showing) excerpts.push(excerpt)
    byLine.set(key, excerpt)
  }
  return excerpts
}
