// Gives a handoff its structure and nothing more. Links, images, HTML, entities, escapes and `_` stay as they were
// typed, so `__init__.py` and `C:\*` read right and no address hides behind other words. A CommonMark library would
// need all of those switched off, and micromark in the plugin's bundle adds 56 ms to each start of Claude Code.
import { escapeHtml } from './escape.ts'

/** Takes a block from the lines at `start`, if one of its kind begins there: its HTML, and the line after it. */
type Block = (lines: string[], start: number, depth: number) => [html: string, end: number] | undefined

const DEEPEST_LIST = 6
const ITEM = /^( {0,3})([-*+]|\d{1,9}[.)])[ \t]/
const QUOTE = /^ {0,3}> ?/
const TABLE_RULE = /^\|(?: *:?-+:? *\|)+ *$/
const SPANS = /(?<!`)`([^`\n]+)`(?!`)|(?<![^\s(])\*\*(?![\s/])([^*\n]+)(?<![\s/])\*\*(?!\w)/g

const spansOf = (html: string): string =>
  html.replace(SPANS, (_, code, bold) => (code ? `<code>${code}</code>` : `<strong>${spansOf(bold)}</strong>`))

const inline = (text: string): string => spansOf(escapeHtml(text))

/** The first line from `start` that does not belong. */
function endOf(lines: string[], start: number, belongs: (line: string, index: number) => boolean): number {
  let end = start
  while (end < lines.length && belongs(lines[end] ?? '', end)) end++
  return end
}

const heading: Block = (lines, start) => {
  const [, marks, text = ''] = /^(#{1,6}) (.*)/s.exec(lines[start] ?? '') ?? []
  if (!marks) return undefined
  // The page's own title is the only first-level heading.
  const tag = `h${Math.max(marks.length, 2)}`
  return [`<${tag}>${inline(text)}</${tag}>`, start + 1]
}

const rule: Block = (lines, start) => (/^-{3,}$/.test(lines[start] ?? '') ? ['<hr>', start + 1] : undefined)

const fence: Block = (lines, start) => {
  const marks = /^ {0,3}(`{3,}|~{3,})[\w+#.-]* *$/.exec(lines[start] ?? '')?.[1]
  if (!marks) return undefined
  const end = endOf(lines, start + 1, (line) => line.trim() !== marks)
  return [`<pre><code>${escapeHtml(lines.slice(start + 1, end).join('\n'))}</code></pre>`, end + 1]
}

/** A quote holds someone's own words: nothing in it is markup. */
const quote: Block = (lines, start) => {
  const end = endOf(lines, start, (line) => QUOTE.test(line))
  const words = lines.slice(start, end).map((line) => line.replace(QUOTE, ''))
  return end > start ? [`<blockquote>${escapeHtml(words.join('\n'))}</blockquote>`, end] : undefined
}

const table: Block = (lines, start) => {
  if (!lines[start]?.startsWith('|') || !TABLE_RULE.test(lines[start + 1] ?? '')) return undefined
  const end = endOf(lines, start, (line) => line.startsWith('|'))
  const rowOf = (line: string, index: number): string => {
    const tag = index === 0 ? 'th' : 'td'
    const cells = line
      .trimEnd()
      .replace(/^\||\|$/g, '')
      .split(/(?<!\\)\|/)
    return `<tr>${cells.map((cell) => `<${tag}>${inline(cell.trim())}</${tag}>`).join('')}</tr>`
  }
  return [`<table>${lines.slice(start, end).toSpliced(1, 1).map(rowOf).join('')}</table>`, end]
}

const list: Block = (lines, start, depth) => {
  const tagAt = (index: number): string | undefined => {
    const marker = ITEM.exec(lines[index] ?? '')?.[2]
    return marker && (marker.length > 1 ? 'ol' : 'ul')
  }
  const tag = tagAt(start)
  if (!tag || depth >= DEEPEST_LIST) return undefined
  const items: string[] = []
  let end = start
  while (tagAt(end) === tag) {
    const first = lines[end] ?? ''
    const [opening = '', indent = '', marker = ''] = ITEM.exec(first) ?? []
    const next = endOf(lines, end + 1, (line) => line === '' || line.startsWith(`${indent}  `) || line.startsWith('\t'))
    const margin = new RegExp(`^(?:\t| {1,${opening.length}})`)
    const rest = lines.slice(end + 1, next).map((line) => line.replace(margin, ''))
    const number = tag === 'ol' ? ` value="${Number.parseInt(marker, 10)}"` : ''
    items.push(`<li${number}>${blocksOf([first.slice(opening.length), ...rest], depth + 1)}</li>`)
    end = next
  }
  return [`<${tag}>${items.join('')}</${tag}>`, end]
}

const BLOCKS = [heading, rule, fence, quote, table, list]

function blockAt(lines: string[], start: number, depth: number): ReturnType<Block> {
  if (lines[start]?.trim() === '') return ['', start + 1]
  for (const block of BLOCKS) {
    const found = block(lines, start, depth)
    if (found) return found
  }
  return undefined
}

function blocksOf(lines: string[], depth: number): string {
  let html = ''
  let words: string[] = []
  const paragraph = (): string => (words.length > 0 ? `<p>${inline(words.join('\n'))}</p>` : '')
  for (let index = 0; index < lines.length; ) {
    const block = blockAt(lines, index, depth)
    if (block) {
      html += paragraph() + block[0]
      words = []
      index = block[1]
    } else {
      words.push(lines[index++] ?? '')
    }
  }
  return html + paragraph()
}

export const markdownToHtml = (markdown: string): string => blocksOf(markdown.split(/\r\n?|\n/), 0)
