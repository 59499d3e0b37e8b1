import { counted, fenced } from '../markdown.ts'
import { fairCap, sum, tokensOf } from '../tokens.ts'
import { LEDGER_REF, type Ledger, type Word } from './ledger.ts'
import { refOf } from './pins.ts'
import { excerptOf, weigher, worthsOf } from './rules.ts'

/** Up to this size a message is never clipped. Past it, it may be a paste, and keeps this much besides its rules. */
const SHORT_TOKENS = 480
/** No one paste takes more of a bounded ledger than this. */
const PASTE_TOKENS = 4800
const FENCE_TOKENS = 8

const imagesOf = ({ images }: Ledger, word: Word): string => {
  const ref = images.length > 0 && refOf(word)
  return images.flatMap((image) => (image.ref === ref ? `\nWith the image ${image.path}` : [])).join('')
}

export function firstPromptText(ledger: Ledger, budget: number, brief: string): string {
  const word = { text: ledger.firstPrompt ?? '', ref: ledger.firstPromptRef }
  const text = tokensOf(word.text) > budget ? excerptOf(weigher(brief)(word.text), budget, refOf(word)) : word.text
  return text && fenced(text) + imagesOf(ledger, word)
}

/** What the words need so that none is left out, but for the rules inside long ones. */
export const tokensOfWords = (words: readonly Word[]): number =>
  sum(words.map(({ text, about = '' }) => Math.min(tokensOf(text), SHORT_TOKENS) + tokensOf(about) + FENCE_TOKENS))

/** The user's words within the budget. Pastes are clipped first, around their rules; then routine messages go. */
export function wordsText(ledger: Ledger, budget: number, brief: string): string {
  const sentencesOf = weigher(brief)
  const isBounded = Number.isFinite(budget)
  const entries = ledger.words.map((word) => {
    const size = tokensOf(word.text)
    const images = imagesOf(ledger, word)
    const sentences = isBounded && size > SHORT_TOKENS ? sentencesOf(word.text) : undefined
    const rules = sum(sentences?.map(({ text, weight }) => weight && 2 * tokensOf(text)) ?? [])
    const least = Math.min(size, SHORT_TOKENS + Math.min(rules, 3 * SHORT_TOKENS))
    return { ...word, images, sentences, size, least, frame: FENCE_TOKENS + tokensOf((word.about ?? '') + images) }
  })

  let spare = budget - sum(entries.map(({ least, frame }) => least + frame))
  const dropped = new Set<object>()
  if (spare < 0) {
    const worths = worthsOf(
      entries.map((entry) => ({ ...entry, sentences: entry.sentences ?? sentencesOf(entry.text) })),
    )
    // Of two that are worth about the same, the longer goes first, and then the older.
    const ranked = entries.map((entry, index) => {
      const cost = entry.least + entry.frame
      return { entry, cost, rank: (worths[index] ?? 0) - cost / (2 * SHORT_TOKENS) + index / entries.length / 2 }
    })
    for (const { entry, cost } of ranked.sort((a, b) => a.rank - b.rank)) {
      if (spare >= 0) break
      dropped.add(entry)
      spare += cost
    }
  }
  const kept = entries.filter((entry) => !dropped.has(entry))
  const wants = kept.map(({ size, least }) => size - least)
  const more = fairCap(wants, spare)
  const blocks = kept.map((entry) => {
    const tokens = isBounded ? Math.min(entry.least + more, PASTE_TOKENS) : budget
    const text = entry.sentences && entry.size > tokens ? excerptOf(entry.sentences, tokens, refOf(entry)) : entry.text
    return `${entry.about ? `${entry.about}:\n` : ''}${fenced(text)}${entry.images}`
  })
  if (dropped.size > 0) blocks.unshift(`[${counted(dropped.size, 'message')} cut from among these; ref ${LEDGER_REF}]`)
  return blocks.join('\n')
}
