// Gives a brief its structure and nothing more. Links, images, HTML, entities, escapes and `_` stay as they were
// typed, so `__init__.py` and `C:\*` read right and no address hides behind other words. A CommonMark library would
// need all of those switched off, and micromark in the plugin's bundle adds 56 ms to each start of Claude Code.

import { block, escapeHtml, tag } from './html.ts'

/** A line of text, or a whole block of code with the indent of its fence. */
interface Line {
  text: string
  code?: string
}

const DEEPEST_LIST = 6
const FENCE = /^([ \t]*)(`{3,}(?!.*`)|~{3,})(.*)/s
const HEADING = /^ {0,3}(#{1,6}) +(.*)/s
const ITEM = /^( {0,3})([-*+]|\d{1,9}[.)])[ \t]/
const QUOTE = /^ {0,3}> ?/
const TABLE_RULE = /^\|(?: *:?-+:? *\|)+ *$/
const SPANS = /(?<!`)`([^`\n]+)`(?!`)|(?<![^\s(])\*\*(?![\s/])([^*\n]+)(?<![\s/])\*\*(?!\w)/g

const spansOf = (html: string): string =>
  html.replace(SPANS, (_, code, bold) => (code ? block('code', code) : tag('strong', spansOf(bold))))

export const inline = (text: string): string => spansOf(escapeHtml(text))

/** The first line from `start` that does not belong. */
function endOf<One>(lines: One[], start: number, belongs: (line: One) => boolean): number {
  let end = start
  while (end < lines.length && belongs(lines[end] as One)) end++
  return end
}

/**
 * Writers nest fences of one length, so inside a block a fence with an info string opens another. Where that leaves a
 * block open, the text is read again with care: no block runs past the heading of a section, or has one inside it.
 */
function linesOf(all: string[], isCareful = false): Line[] {
  const lines: Line[] = []
  for (let start = 0; start < all.length; start++) {
    const [, indent = '', open] = FENCE.exec(all[start] ?? '') ?? []
    if (!open) {
      lines.push({ text: all[start] ?? '' })
      continue
    }
    let depth = 1
    const end = endOf(all, start + 1, (line) => {
      const [, , marks, info] = FENCE.exec(line) ?? []
      if (marks?.startsWith(open)) depth += info?.trim() && !isCareful ? 1 : -1
      return depth > 0 && !(isCareful && line.startsWith('## '))
    })
    if (depth > 0 && !isCareful) return linesOf(all, true)
    const code = all.slice(start + 1, end).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    lines.push({ text: `${indent}…`, code: code.join('\n') })
    // A heading, or a fence that opens the next block, is read again.
    start = depth > 0 || FENCE.exec(all[end] ?? '')?.[3]?.trim() ? end - 1 : end
  }
  return lines
}

const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text)

function rowOf(line: string, index: number): string {
  const cells = line
    .trimEnd()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
  return tag('tr', cells.map((cell) => block(index ? 'td' : 'th', inline(cell.trim().replaceAll('\\|', '|')))).join(''))
}

function listAt(lines: Line[], start: number, depth: number): [string, number] {
  const isNumbered = (index: number): boolean | undefined => {
    const marker = ITEM.exec(lines[index]?.text ?? '')?.[2]
    return marker ? marker.length > 1 : undefined
  }
  let [html, end] = ['', start]
  while (isNumbered(end) === isNumbered(start)) {
    const first = lines[end]?.text ?? ''
    const [opening = '', indent = '', marker = ''] = ITEM.exec(first) ?? []
    const next = endOf(lines, end + 1, ({ text }) => !text || text.startsWith(`${indent}  `) || text.startsWith('\t'))
    const margin = new RegExp(`^(?:\t| {1,${opening.length}})`)
    const rest = lines.slice(end + 1, next).map(({ text, code }) => ({ text: text.replace(margin, ''), code }))
    const number = isNumbered(start) ? ` value="${Number.parseInt(marker, 10)}"` : ''
    html += tag('li', blocksOf([{ text: first.slice(opening.length) }, ...rest], depth + 1), number)
    end = next
  }
  return [block(isNumbered(start) ? 'ol' : 'ul', html), end]
}

/** The block that begins at `start`, unless it is a paragraph: its HTML, and the line after it. */
function blockAt(lines: Line[], start: number, depth: number): [string, number] | undefined {
  const { text = '', code } = lines[start] ?? {}
  const heading = HEADING.exec(text)?.[2]
  if (code !== undefined) return [tag('pre', escapeHtml(code)), start + 1]
  if (!text.trim() || /^-{3,}$/.test(text)) return [text.trim() && '<hr>', start + 1]
  if (heading) return [block('h3', inline(heading)), start + 1]
  if (ITEM.test(text) && depth < DEEPEST_LIST) return listAt(lines, start, depth)
  const isTable = text.startsWith('|') && TABLE_RULE.test(lines[start + 1]?.text ?? '')
  if (!isTable && !QUOTE.test(text)) return undefined
  const end = endOf(lines, start, (line) => (isTable ? /^\|/ : QUOTE).test(line.text))
  const texts = textsOf(lines.slice(start, end))
  if (isTable) return [tag('table', texts.toSpliced(1, 1).map(rowOf).join('')), end]
  // A quote holds someone's own words: nothing in it is markup.
  return [block('blockquote', escapeHtml(texts.map((line) => line.replace(QUOTE, '')).join('\n'))), end]
}

function blocksOf(lines: Line[], depth: number): string {
  let html = ''
  let words: Line[] = []
  for (let index = 0; index <= lines.length; ) {
    const found = blockAt(lines, index, depth)
    if (found) {
      html += (words.length > 0 ? block('p', inline(textsOf(words).join('\n'))) : '') + found[0]
      words = []
      index = found[1]
    } else words.push(lines[index++] as Line)
  }
  return html
}

export interface BriefPart {
  /** Empty for what stands before the first heading. */
  heading: string
  text: string
  html: string
}

/** A brief's sections. Where it has no `##` heading, models have used another level, or bold. */
export function partsOf(markdown: string): BriefPart[] {
  const lines = linesOf(markdown.split(/\r\n?|\n/))
  const levels = lines.map(({ text }) => (HEADING.exec(text) ?? /^(\*\*)[^*]+\*\*:?$/.exec(text))?.[1])
  const level = ['##', '#', '###', '**'].find((one) => levels.includes(one))
  const parts: { heading: string; lines: Line[] }[] = [{ heading: '', lines: [] }]
  for (const [index, line] of lines.entries()) {
    if (level && levels[index] === level) parts.push({ heading: line.text.replace(/^[ #*]+|\*\*:?$/g, ''), lines: [] })
    else parts.at(-1)?.lines.push(line)
  }
  return parts.map(({ heading, lines }) => ({
    heading,
    text: lines
      .map(({ text, code }) => code ?? text)
      .join('\n')
      .trim(),
    html: blocksOf(lines, 0),
  }))
}
