/** Tool output in public transcripts took up to 1.6 times what 3.5 characters a token predicts. */
const CHARACTERS_PER_TOKEN = 3.5 / 1.6
const EXTRA_PER_NON_ASCII = 0.7

/** The least that `clip` can cut a text to: its mark and a little of the text. */
export const SMALLEST_CLIP = 64

/** A text's size in tokens, erring high for current models. Most non-Latin characters are a token each. */
export function tokensOf(text: string): number {
  const nonAscii = text.length - text.replace(/[\u0080-\uffff]+/g, '').length
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN + nonAscii * EXTRA_PER_NON_ASCII)
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0)

export const figure = (number: number): string => String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ',')

export const cutMark = (characters: number, ref?: string): string =>
  `\n[… ${figure(characters)} characters cut${ref ? `; ref ${ref}` : ''} …]\n`

/** The text within `tokens`: its start and its end, with a mark where the middle was cut, and the `ref` of the whole. */
export function clip(text: string, tokens: number, ref?: string): string {
  const limit = Math.max(tokens, SMALLEST_CLIP)
  let clipped = text
  for (let keep = text.length, size = tokensOf(text); size > limit; size = tokensOf(clipped)) {
    keep = Math.max(0, Math.min(keep - 1, Math.floor((keep * (limit - 30)) / size)))
    // Half of a surrogate pair would make the request invalid.
    const head = text.slice(0, Math.ceil(keep * 0.7)).replace(/[\ud800-\udbff]$/, '')
    const end = text.slice(text.length - Math.floor(keep * 0.3)).replace(/^[\udc00-\udfff]/, '')
    clipped = head + cutMark(text.length - head.length - end.length, ref) + end
  }
  return clipped
}

/** The highest cap under which the sizes, each held to it, fit the budget. Small ones stay whole. */
export function fairCap(sizes: readonly number[], budget: number): number {
  let left = budget
  const ascending = sizes.toSorted((a, b) => a - b)
  for (const [index, size] of ascending.entries()) {
    const share = Math.floor(left / (ascending.length - index))
    if (size > share) return share
    left -= size
  }
  return Infinity
}

/** The last lines that fit the budget together. */
export function newestWithin(lines: readonly string[], budget: number): string[] {
  let left = budget
  const firstOver = lines.findLastIndex((line) => {
    left -= tokensOf(line) + 1
    return left < 0
  })
  return lines.slice(firstOver + 1)
}
