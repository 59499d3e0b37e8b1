// Control characters can rewrite a terminal's screen, and the direction overrides can reorder what it shows.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu

/** Text that a terminal shows rather than obeys. Newlines and tabs stay. */
export const printable = (text: string): string => text.replace(/\r\n?/g, '\n').replace(UNPRINTABLE, '\ufffd')

/** Printable text on a single line. */
export const oneLine = (text: string): string => printable(text).replace(/[\t\n]+/g, ' ')
