// Text on its way in from a file, into a template, and out to a terminal.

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

/**
 * The text of a file as people save it: UTF-8, or UTF-8 or UTF-16 with a byte order mark. A plugin's TextDecoder reads
 * UTF-8 alone, and a library for the rest would add 15 ms to every start of Claude Code.
 */
export function decode(bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const mark = bytes.length < 2 ? 0 : view.getUint16(0)
  if (mark !== 0xfffe && mark !== 0xfeff) return new TextDecoder().decode(bytes)
  const unitAt = (at: number): number => (at + 1 < bytes.length ? view.getUint16(at, mark === 0xfffe) : 0xfffd)
  const units = Array.from({ length: (bytes.length - 1) >> 1 }, (_, index) =>
    String.fromCharCode(unitAt(2 + index * 2)),
  )
  return units.join('').replace(/\p{Cs}/gu, '\ufffd')
}

/** Fills each `{{slot}}` of a template in one pass, so that a value is never taken for a slot. */
export function fill(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (slot, name: string) => {
    const value = values[name]
    if (value === undefined) throw new Error(`No value for ${slot}`)
    return value
  })
}
