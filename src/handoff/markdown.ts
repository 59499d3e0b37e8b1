/** The text as a block that nothing inside it can close, so that it stays word for word and stays text. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}\n${text}\n${fence}`
}

/** The text on one line. It is cut between words. */
export function oneLine(text: string, length = 200): string {
  const flat = text
    .slice(0, length * 8)
    .replace(/\s+/g, ' ')
    .trim()
  if (flat.length <= length && text.length <= length * 8) return flat
  return `${flat.slice(0, Math.max(0, flat.lastIndexOf(' ', length)))} …`.trimStart()
}

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n')

/** A heading with its body, or nothing when the body is empty. */
export const section = (heading: string, body: string | undefined): string => (body ? `${heading}\n\n${body}` : '')

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`
