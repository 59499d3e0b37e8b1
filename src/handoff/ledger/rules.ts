// Tells a standing rule from routine chatter, so that the chatter goes first when the user's words do not all fit.
import { clip, cutMark, sum, tokensOf } from '../tokens.ts'
import type { Word } from './ledger.ts'

// Both are tested on lower-case words with one space around each. Scripts without spaces come last.
/** "Never", "always", "from now on", "forbidden". */
const LASTING =
  / (?:never|always|ever|from now on|going forward|must not|mustn't|no circumstances|forbidden|nunca|jamais|jamás|sempre|siempre|proibido|prohibido|toujours|désormais|interdit|nie|niemals|immer|verboten|ab jetzt|mai|vietato|nooit|altijd|aldrig|aldri|alltid|altid|koskaan|aina|nigdy|zawsze|nikdy|vždy|soha|mindig|niciodată|întotdeauna|asla|daima|her zaman|никогда|всегда|нельзя|ніколи|завжди|ποτέ|πάντα|selalu|pernah|bao giờ|luôn|कभी|हमेशा|أبدا|دائما|ممنوع|هرگز|همیشه|לעולם|תמיד|אסור) |絶対|決して|必ず|今後|禁止|永[远遠]|[绝絕][不对對]|始[终終]|切勿|[严嚴]禁|一律|절대|항상|반드시|금지|ห้าม|เสมอ/
/** "Do not", "must", "only", "before": common in rules, and in much else. */
const BINDING =
  / (?:don't|dont|do not|must|only|before|instead|prefer|avoid|stop|remember|every|whenever|without|unless|não|evite|evita|antes|apenas|solo|debes?|pas|évite|avant|nicht|keine?|nur|bevor|non|niet|geen|inte|ikke|älä|sakın|не|только|μην|jangan|đừng|मत|لا|אל) |ないで|ないこと|常に|不要|不得|必[须須]|[别別]|지 ?마|อย่า/

const SENTENCE = /[\s\S]{1,400}?(?:[.!?]\s|[\n。！？]|$)|[\s\S]{1,400}\s|[\s\S]{1,400}/gu
const NO_LETTERS = /[^a-z'\u00c0-\u060b\u0620-\u0963\u0970-\u1fff\u3040-\ud7af]+/g
/** A word, or one character of a script without spaces. */
const TERM = /[\u0e00-\u0eff\u3040-\ud7af]|[^ \u0e00-\u0eff\u3040-\ud7af]+/g
const SHORTEST_QUOTE = 12
/** The newest messages say what the work is now. */
const NEWEST = 5

const plain = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[\u064b-\u0652]/g, '')
    .replace(NO_LETTERS, ' ')
    .trim()} `

export interface Sentence {
  text: string
  /** How surely it is a rule: 12 where the brief quotes it, else 4, 2 or 0 by its words. */
  weight: number
}

/** Reads messages into sentences, weighed with the help of the brief. */
export function weigher(brief: string): (text: string) => Sentence[] {
  const quotes = [...brief.matchAll(/["“「]([^"”」\n]+)/g)].flatMap(([, quote = '']) =>
    quote.length < SHORTEST_QUOTE ? [] : quote,
  )
  const weightOf = (sentence: string): number => {
    const bare = sentence.trim().replace(/[.!。！]$/, '')
    if (bare.length >= SHORTEST_QUOTE / 2 && brief.includes(bare.length < SHORTEST_QUOTE ? `"${bare}` : bare)) return 12
    if (quotes.some((quote) => sentence.includes(quote))) return 12
    const words = plain(sentence)
    return LASTING.test(words) ? 4 : BINDING.test(words) ? 2 : 0
  }
  return (text) => (text.match(SENTENCE) ?? []).map((one) => ({ text: one, weight: weightOf(one) }))
}

/**
 * How much each message deserves to stay. Besides its weightiest sentence, two signs work in any language: routine
 * prompts are made of the same words as each other, and a rule is taken note of rather than acted on.
 */
export function worthsOf(words: readonly (Word & { sentences: Sentence[] })[]): number[] {
  const terms = words.map(({ text }) => [
    ...new Set(plain(text.slice(0, 1000) + text.slice(1000).slice(-500)).match(TERM)),
  ])
  const counts = new Map<string, number>()
  for (const term of terms.flat()) counts.set(term, (counts.get(term) ?? 0) + 1)
  // A sentence that is repeated needs to stay only once.
  const lastSaidIn = new Map(words.flatMap(({ sentences }, index) => sentences.map(({ text }) => [text.trim(), index])))
  return words.map(({ sentences, isRemark }, index) => {
    const own = terms[index] ?? []
    const rarities = own.map((term) => 1 - Math.log(counts.get(term) ?? 1) / Math.log(words.length + 1))
    const weight = sentences.reduce(
      (most, one) => (one.weight > most && lastSaidIn.get(one.text.trim()) === index ? one.weight : most),
      0,
    )
    const isNew = index >= words.length - NEWEST
    // "yes" is rare and says little, so fewer than four words count as four.
    return weight + (3 * sum(rarities)) / Math.max(own.length, 4) + (isRemark ? 1 : 0) + (isNew ? 4 : 0)
  })
}

/** A long message within `tokens`: its rules wherever they stand, then its start and its end, with each cut marked. */
export function excerptOf(sentences: readonly Sentence[], tokens: number, ref: string): string {
  const whole = sentences.map(({ text }) => text).join('')
  if (tokensOf(whole) <= tokens) return whole
  const mark = tokensOf(cutMark(whole.length, ref))
  const kept = new Set<Sentence>()
  let left = tokens - mark
  const keep = (some: readonly Sentence[], share: number, extra = 0): void => {
    const floor = left * (1 - share)
    for (const sentence of some) {
      const cost = kept.has(sentence) ? 0 : tokensOf(sentence.text) + extra
      if (left - cost < floor) return
      left -= cost
      kept.add(sentence)
    }
  }
  const rules = sentences.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight)
  keep(rules, 2 / 3, mark)
  if (kept.size === 0) return clip(whole, tokens, ref)
  keep(sentences, 0.7)
  keep(sentences.toReversed(), 1)

  let [excerpt, cut] = ['', 0]
  for (const sentence of sentences) {
    if (kept.has(sentence)) excerpt += (cut > 0 ? cutMark(cut, ref) : '') + sentence.text
    cut = kept.has(sentence) ? 0 : cut + sentence.text.length
  }
  return excerpt + (cut > 0 ? cutMark(cut, ref) : '')
}
