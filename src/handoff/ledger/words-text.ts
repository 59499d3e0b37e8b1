import { counted, fenced } from '../markdown.ts'
import { clip, fairCap, sum, tokensOf } from '../tokens.ts'
import type { Word } from './ledger.ts'

/** Up to this size a message is an instruction and is never clipped; past it, it may be a paste. */
const SHORT_TOKENS = 150
/** No one paste takes more of a bounded ledger than this. */
const PASTE_TOKENS = 3000
const FENCE_TOKENS = 5
const STANDING_RULE =
  /\b(?:always|never|don't|do not|must|only|before|instead|prefer|avoid|stop|remember|from now on)\b/i

export interface Fitted {
  text: string
  isWhole: boolean
}

/** When even clipped words do not fit, pastes go first and standing rules last, the oldest of each first. */
function worthOf(text: string, size: number): number {
  if (size > SHORT_TOKENS) return 0
  return STANDING_RULE.test(text) ? 2 : 1
}

export function firstPromptText(prompt: string, budget: number): Fitted {
  const kept = clip(prompt, budget)
  return { text: fenced(kept), isWhole: kept === prompt }
}

/** The user's words within the budget: long pastes are clipped before anything is left out. */
export function wordsText(words: readonly Word[], budget: number): Fitted {
  const entries = words.map((word) => {
    const size = tokensOf(word.text)
    const frame = FENCE_TOKENS + tokensOf(word.about ?? '')
    return { ...word, size, frame, least: frame + Math.min(size, SHORT_TOKENS), worth: worthOf(word.text, size) }
  })
  const dropped = new Set<object>()
  let least = sum(entries.map((entry) => entry.least))
  for (const entry of entries.toSorted((a, b) => a.worth - b.worth)) {
    if (least <= budget) break
    dropped.add(entry)
    least -= entry.least
  }
  const kept = entries.filter((entry) => !dropped.has(entry))
  const room = budget - sum(kept.map(({ frame }) => frame))
  const sizes = kept.map(({ size }) => size)
  const cap = Number.isFinite(budget) ? Math.min(fairCap(sizes, room), PASTE_TOKENS) : budget
  const blocks = kept.map(({ text, about }) => `${about ? `${about}:\n` : ''}${fenced(clip(text, cap))}`)
  if (dropped.size > 0) blocks.unshift(`[${counted(dropped.size, 'earlier message')} cut]`)
  return { text: blocks.join('\n'), isWhole: dropped.size === 0 && sizes.every((size) => size <= cap) }
}
