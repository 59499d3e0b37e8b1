/** One thing to look for, in lower case. */
export interface Term {
  text: string
  /** What also counts, for less: another form of the word, or the word inside a longer one. */
  stem: string
  /** Whether it is whole only between other signs than letters and digits. */
  isWord: boolean
  weight: number
}

/** A line's terms are the bits of one number. */
const MOST_TERMS = 30

/** Scripts that put no space between words, or join endings to them. They are matched two characters at a time. */
const UNSPACED = '\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}'
const WORDS = new RegExp(`((?:(?!\\p{P})[${UNSPACED}])+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, 'gu')
const IN_WORD = new RegExp(`(?![${UNSPACED}])[\\p{L}\\p{N}]`, 'u')

/** Among code and logs these are rare, yet they say nothing of what is asked. They count only in the whole phrase. */
const QUESTION_WORD =
  /^(?:wh(?:at|ich|y|en|ere|o)|how|d(?:id|o|oes)|w(?:as|ere|e)|i[snt]?|are|th(?:e|at|is|ere)|you|an?|about|sa(?:y|id)|to|o[fn]|and|for|can|me)$/

/** The same length in any case, so that a position in it is a position in the text. */
export const folded = (text: string): string => text.replaceAll('İ', 'i').toLowerCase()

export function isInWord(text: string, at: number): boolean {
  const code = text.charCodeAt(at)
  if (code > 127) return IN_WORD.test(text.charAt(at))
  return (code >= 97 && code <= 122) || (code >= 48 && code <= 57)
}

const stemOf = (word: string): string =>
  word.length < 5 || /\d/.test(word) ? word : word.slice(0, Math.max(4, word.length - (word.endsWith('ing') ? 3 : 2)))

/** The query's words, and whole its paths, identifiers and quotations. */
export function termsOf(query: string): Term[] {
  const terms = new Map<string, Term>()
  const add = (text: string, weight: number, isWord = false): void => {
    if (text && !terms.has(text) && !QUESTION_WORD.test(text))
      terms.set(text, { text, stem: isWord ? stemOf(text) : text, isWord, weight })
  }
  const text = folded(query)
  for (const [word, unspaced] of text.matchAll(WORDS)) {
    if (!unspaced) add(word, 1, true)
    else for (let at = 0; at === 0 || at < word.length - 1; at++) add(word.slice(at, at + 2), 0.7)
  }
  const words = [...terms.values()].sort((a, b) => b.weight * b.text.length - a.weight * a.text.length)
  for (const [, quoted] of text.matchAll(/["`“「](.+?)["`”」]/g)) add(quoted ?? '', 1)
  for (const token of text.split(/\s+/)) add(token.replace(/^["'`(]+|["'`),.:;?!]+$/g, ''), 0.5)
  // The same accented word can be stored composed, or as letters and marks.
  for (const word of words) add(word.text.normalize('NFD'), word.weight)
  return [...words.slice(0, MOST_TERMS - 5), ...[...terms.values()].slice(words.length)].slice(0, MOST_TERMS)
}

/** The whole query, however its words are spaced. */
export const phraseOf = (query: string): RegExp =>
  new RegExp(
    folded(query)
      .replace(/^["`“](.*)["`”]$/s, '$1')
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/\s+/g, '\\s+'),
    'g',
  )
