// jsonc-parser's own `modify` reflows neighbouring lines and edits the first of two equal keys, where readers use the
// last. So values are only located here, and each edit is a splice that touches nothing else.
import { outline, type Span } from '../policy/json-outline.ts'
import { isObject, isSameValue, jsonText, type Settings } from '../policy/settings.ts'

type Splice = [start: number, end: number, insert: string]

const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n')
const indentUnitOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? ''
}

function spaceBefore(text: string, offset: number): string {
  return text.slice(text.slice(0, offset).trimEnd().length, offset)
}

/** A value in the file's style. `lead` is the space before its entry: without a line break, it stays on one line. */
function print(text: string, value: unknown, lead: string): string {
  if (!lead.includes('\n')) return JSON.stringify(value)
  const newLine = lineEndOf(text) + lead.slice(lead.lastIndexOf('\n') + 1)
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', newLine)
}

function append(text: string, container: Span, label: string, value: unknown): Splice {
  const last = container.entries.at(-1)
  if (last) {
    const lead = spaceBefore(text, last.start).replace(/^\s*\n/, lineEndOf(text))
    return [last.value.end, last.value.end, `,${lead || ' '}${label}${print(text, value, lead)}`]
  }
  const inside: [number, number] = [container.start + 1, container.end - 1]
  const isNested = container.start > text.search(/\S/)
  if (isNested && !text.trim().includes('\n')) return [...inside, label + print(text, value, '')]
  const closing = lineEndOf(text) + indentAt(text, container.start)
  const lead = closing + indentUnitOf(text)
  return [...inside, lead + label + print(text, value, lead) + closing]
}

function remove(container: Span, index: number): Splice {
  const [previous, entry, next] = [index - 1, index, index + 1].map((at) => container.entries[at])
  if (entry && previous) return [previous.value.end, entry.value.end, '']
  if (entry && next) return [entry.start, next.start, '']
  return [container.start + 1, container.end - 1, '']
}

function nextInObject(text: string, object: Span, wanted: Settings): Splice | undefined {
  const lastByKey = new Map(object.entries.map((entry) => [entry.key, entry]))
  for (const [key, value] of Object.entries(wanted)) {
    const present = lastByKey.get(key)
    if (!present) return append(text, object, `${JSON.stringify(key)}: `, value)
    const splice = nextSplice(text, present.value, value, present.start)
    if (splice) return splice
  }
  const unwanted = object.entries.findIndex(({ key = '' }) => !Object.hasOwn(wanted, key))
  return unwanted < 0 ? undefined : remove(object, unwanted)
}

function nextInList(text: string, list: Span, present: unknown[], wanted: unknown[]): Splice {
  const differing = present.findIndex((item, index) => !isSameValue(item, wanted[index]))
  return differing < 0 ? append(text, list, '', wanted[present.length]) : remove(list, differing)
}

function nextSplice(text: string, span: Span, wanted: unknown, entryStart = span.start): Splice | undefined {
  const present: unknown = JSON.parse(text.slice(span.start, span.end))
  if (isSameValue(present, wanted)) return undefined
  if (isObject(present) && isObject(wanted)) return nextInObject(text, span, wanted)
  if (Array.isArray(present) && Array.isArray(wanted)) return nextInList(text, span, present, wanted)
  return [span.start, span.end, print(text, wanted, spaceBefore(text, entryStart))]
}

/** Edits a strict JSON text (or a blank one) until it holds `wanted`, keeping its order, indentation and line ends. */
export function rewrite(original: string, wanted: Settings): string {
  if (original.trim() === '') return jsonText(wanted)
  let text = original
  while (!isSameValue(JSON.parse(text), wanted)) {
    const splice = nextSplice(text, outline(text), wanted)
    if (!splice) throw new Error('The edited settings are not what was intended.')
    const [start, end, insert] = splice
    text = text.slice(0, start) + insert + text.slice(end)
  }
  return text
}
