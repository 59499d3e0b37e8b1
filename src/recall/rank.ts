// Ranks the lines of a run against a query. There is no index: one pass over the text costs less than reading it did.
import { sum } from '../handoff/tokens.ts'
import type { Item } from './items.ts'
import { folded, isInWord, phraseOf, type Term, termsOf } from './terms.ts'

const MOST_QUERY_CHARACTERS = 1000
/** A longer line is ranked in parts. */
const LINE_CHARACTERS = 400
/** How far around a line the query's other words still speak for it. */
const NEAR_CHARACTERS = 250
/** The best lines that are kept to choose from, so that memory does not grow with the matches. */
const MOST_CANDIDATES = 2000
/** Past this many in one item, a line counts only if it holds another set of the terms. */
const MOST_MATCHES = 20_000
/** More than any words are worth. */
const OF_PHRASE = 10_000

/** A line that holds some of the terms, each a bit. */
interface Match {
  start: number
  end: number
  whole: number
  /** The terms that it holds at least as a stem. */
  some: number
  hasPhrase: boolean
}

export interface Candidate<Of = Item> {
  item: Of
  match: Match
  /** Without the number that the Read tool and grep put before it. */
  line: string
  score: number
  /** It holds the whole query, or every term. */
  hasAll: boolean
  /** How many more times the item has it. */
  repeats: number
}

const byScore = (a: Candidate, b: Candidate): number => b.score - a.score

function matchesIn(original: string, terms: readonly Term[], phrase: RegExp): Match[] {
  const text = folded(original)
  const after = (at: number): number => (at < 0 ? text.length : at)
  const phraseFrom = (from: number): number => {
    phrase.lastIndex = from
    return after(phrase.exec(text)?.index ?? -1)
  }
  const next = terms.map(({ stem }) => after(text.indexOf(stem)))
  const matches: Match[] = []
  const kinds = new Set<string | undefined>()
  let nextPhrase = phraseFrom(0)
  let lineEnd = -1
  for (let start = 0, first = 0; start < text.length && first < text.length; ) {
    if (lineEnd < start) lineEnd = after(text.indexOf('\n', start))
    const end = Math.min(lineEnd + 1, start + LINE_CHARACTERS)
    if (first < end) {
      const match = { start, end, whole: 0, some: 0, hasPhrase: nextPhrase < Math.min(end, text.length) }
      if (match.hasPhrase) nextPhrase = phraseFrom(end)
      first = nextPhrase
      for (let index = 0; index < terms.length; index++) {
        const { text: word, stem, isWord } = terms[index] as Term
        let at = next[index] as number
        for (; at < end && at < text.length; at = after(text.indexOf(stem, at + 1))) {
          const isWhole =
            !isWord || (!isInWord(text, at - 1) && text.startsWith(word, at) && !isInWord(text, at + word.length))
          if (isWhole) match.whole |= 1 << index
          if (isWhole || word.length > 2) match.some |= 1 << index
        }
        next[index] = at
        first = Math.min(first, at)
      }
      const kind = matches.length < MOST_MATCHES ? undefined : `${match.whole} ${match.some} ${match.hasPhrase}`
      if ((match.some || match.hasPhrase) && !(kind && kinds.has(kind))) matches.push(match)
      kinds.add(kind)
    }
    start = end
  }
  return matches
}

/** What some of the terms are worth, the rarer the more: half for the stem, and half again for the whole word. */
function worthOf(
  terms: readonly Term[],
  found: readonly Match[][],
  lines: number,
): (whole: number, some: number) => number {
  const [ofWhole, ofStem] = (['whole', 'some'] as const).map((kind) =>
    terms.map(({ weight }, index) => {
      let count = 0.5
      for (const matches of found) for (const match of matches) count += (match[kind] >> index) & 1
      return (weight * Math.log(2 + lines / count)) / 2
    }),
  ) as [number[], number[]]
  return (whole, some) => total(ofWhole, whole) + total(ofStem, some)
}

/** BM25 over whole items, where a term counts once a line. A question's words lie all over its answer. */
function itemWorthOf(
  terms: readonly Term[],
  found: readonly Match[][],
  length: number,
): (item: Item, matches: readonly Match[]) => number {
  const rarities = terms.map(({ weight }, index) => {
    const holding = found.filter((matches) => matches.some(({ some }) => (some >> index) & 1)).length
    return weight * Math.log(1 + (found.length - holding + 0.5) / (holding + 0.5))
  })
  const usual = length / found.length
  return ({ text, who, part }, matches) => {
    // Items of about one length tie, so that the newest is first.
    const damping = 0.3 + (0.9 * Math.ceil((part?.of ?? text.length) / 100) * 100) / usual
    const worths = rarities.map((rarity, index) => {
      let count = 0
      for (const { whole, some } of matches) count += (((whole >> index) & 1) + ((some >> index) & 1)) / 2
      return (rarity * count * 2.2) / (count + damping)
    })
    // A question is more often about what somebody said than about what a tool printed.
    return sum(worths) * (['user', 'claude', 'agent'].includes(who) ? 1.5 : 1)
  }
}

function total(worths: readonly number[], bits: number): number {
  let worth = 0
  for (let left = bits; left; left &= left - 1) worth += worths[31 - Math.clz32(left & -left)] as number
  return worth
}

/** The best lines first; of equal ones, the newest. */
export function rank<Of extends Item>(items: readonly Of[], given: string, mostOfOne: number): Candidate<Of>[] {
  const query = given.slice(0, MOST_QUERY_CHARACTERS).normalize().trim()
  if (!query) return []
  const terms = termsOf(query)
  const phrase = phraseOf(query)
  const found = items.map(({ text }) => matchesIn(text, terms, phrase))
  const length = sum(items.map(({ text }) => text.length))
  const worth = worthOf(terms, found, length / 40 + 1)
  const every = 2 ** terms.length - 1
  const worthOfItem = itemWorthOf(terms, found, length)

  const candidates: Candidate<Of>[] = []
  let least = 0
  const keepBest = (): void => {
    least = candidates.sort(byScore).splice(MOST_CANDIDATES)[0]?.score ?? least
  }
  for (const item of items.toReversed()) {
    const matches = found.pop() ?? []
    const worthTogether = (from: number, to: number): number => {
      let whole = 0
      let some = 0
      for (let at = from; at < to; at++) {
        whole |= (matches[at] as Match).whole
        some |= (matches[at] as Match).some
      }
      return worth(whole, some)
    }
    const ofItem = worthOfItem(item, matches)
    const scored = new Map<string, Candidate<Of>>()
    let [from, to] = [0, 0]
    for (const match of matches) {
      while ((matches[from] as Match).end < match.start - NEAR_CHARACTERS) from++
      while ((matches[to]?.start ?? Infinity) < match.end + NEAR_CHARACTERS) to++
      const ofLine = worth(match.whole, match.some)
      const brevity = 1 - (0.1 * (match.end - match.start)) / LINE_CHARACTERS
      const score = ofLine * brevity + 0.5 * worthTogether(from, to) + 2 * ofItem + (match.hasPhrase ? OF_PHRASE : 0)
      if (score <= least) continue
      const line = item.text
        .slice(match.start, match.end)
        .replace(/^\s*\d+[\t→:]/, '')
        .trim()
      const same = scored.get(line)
      const one =
        same && same.score >= score
          ? same
          : { item, match, line, score, hasAll: match.hasPhrase || match.some === every, repeats: 0 }
      one.repeats = same ? same.repeats + 1 : 0
      scored.set(line, one)
    }
    // Unless a line has all that was asked for, an item's further lines give way to other items, and a brief to its sources.
    for (const [place, one] of [...scored.values()].sort(byScore).slice(0, mostOfOne).entries()) {
      if (!one.hasAll) one.score *= (item.who === 'brief' ? 0.8 : 1) / Math.sqrt(1 + 2 * place)
      candidates.push(one)
    }
    if (candidates.length > MOST_CANDIDATES * 2) keepBest()
  }
  keepBest()
  return candidates
}
