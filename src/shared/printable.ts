// Control characters can rewrite a terminal's screen, and the direction overrides can reorder what it shows.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu

/** Text that a terminal shows rather than obeys. Newlines and tabs stay. */
export const printable = (text: string): string => text.replace(/\r\n?/g, '\n').replace(UNPRINTABLE, '\ufffd')

/** Printable text on a single line. */
export const oneLine = (text: string): string => printable(text).replace(/[\t\n]+/g, ' ')

/** Breaks prose between words to fit a width. Indented lines are left as they are, and so are long paths. */
export function wrap(text: string, width = 76): string {
  const line = new RegExp(`(.{1,${width}}|\\S+)(?: +|$)`, 'g')
  return text.replace(/^\S.*/gm, (paragraph) => paragraph.replace(line, '$1\n').trimEnd())
}
