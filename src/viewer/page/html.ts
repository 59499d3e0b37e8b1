// The page's building blocks. Only `escapeHtml`, `code` and `small` take text; the rest take HTML.
import { titleOf } from '../../store/record.ts'

const LONG_LINES = 12

/** The marks that embed or isolate a direction stay, since each paragraph contains them. An override disguises text. */
export const escapeHtml = (text: string): string =>
  text
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\t\n])[\p{Cc}\u202d\u202e]/gu, '\ufffd')
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)

export const tag = (name: string, html: string, attributes = ''): string => `<${name}${attributes}>${html}</${name}>`

/** An element that takes its direction from its text. */
export const block = (name: string, html: string): string => tag(name, html, ' dir="auto"')

export const code = (text: string): string => block('code', escapeHtml(text))
export const small = (text = ''): string => text && block('small', escapeHtml(text))
export const link = (href: string, html: string): string => tag('a', html, ` href="${escapeHtml(href)}"`)
export const folded = (summary: string, html: string): string => tag('details', block('summary', summary) + html)

export const list = (items: string[]): string =>
  items[0] ? block('ul', items.map((item) => tag('li', item)).join('')) : ''

export const section = (heading: string, html: string, id?: string): string =>
  html && tag('section', block('h2', heading) + html, id && ` id="${id}"`)

/** The HTML of a long text shows its start, and opens at a click. */
export function foldedIfLong(text: string, html: string, mostCharacters: number): string {
  const lines = text.split('\n').length
  if (lines <= LONG_LINES && text.length <= mostCharacters) return html
  return folded(`${escapeHtml(titleOf(text))} ${small(lines > 1 ? `${lines} lines` : 'more')}`, html)
}
