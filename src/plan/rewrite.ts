// jsonc-parser's own `modify` reflows neighbouring lines and edits the first of two equal keys, where readers use the
// last. So it only locates values here, and each edit is a splice that touches nothing else.
import { type Node, parseTree } from 'jsonc-parser'
import { isObject, type Settings } from '../policy/settings.ts'
import { isSameValue, jsonText } from './json.ts'

type Splice = [start: number, end: number, insert: string]

const endOf = (node: Node): number => node.offset + node.length
const keyOf = (property: Node): string => property.children?.[0]?.value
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

function append(text: string, container: Node, label: string, value: unknown): Splice {
  const last = container.children?.at(-1)
  if (last) {
    const lead = spaceBefore(text, last.offset).replace(/^\s*\n/, lineEndOf(text))
    return [endOf(last), endOf(last), `,${lead || ' '}${label}${print(text, value, lead)}`]
  }
  const inside: [number, number] = [container.offset + 1, endOf(container) - 1]
  if (container.parent && !text.trim().includes('\n')) return [...inside, label + print(text, value, '')]
  const closing = lineEndOf(text) + indentAt(text, container.offset)
  const lead = closing + indentUnitOf(text)
  return [...inside, lead + label + print(text, value, lead) + closing]
}

function remove(container: Node, index: number): Splice {
  const [previous, child, next] = [index - 1, index, index + 1].map((at) => container.children?.[at])
  if (child && previous) return [endOf(previous), endOf(child), '']
  if (child && next) return [child.offset, next.offset, '']
  return [container.offset + 1, endOf(container) - 1, '']
}

function nextInObject(text: string, node: Node, wanted: Settings): Splice | undefined {
  const properties = node.children ?? []
  const lastValues = new Map(properties.map((property) => [keyOf(property), property.children?.[1]]))
  for (const [key, value] of Object.entries(wanted)) {
    const present = lastValues.get(key)
    const splice = present ? nextSplice(text, present, value) : append(text, node, `${JSON.stringify(key)}: `, value)
    if (splice) return splice
  }
  const unwanted = properties.findIndex((property) => !Object.hasOwn(wanted, keyOf(property)))
  return unwanted < 0 ? undefined : remove(node, unwanted)
}

function nextInList(text: string, node: Node, present: unknown[], wanted: unknown[]): Splice {
  const differing = present.findIndex((item, index) => !isSameValue(item, wanted[index]))
  return differing < 0 ? append(text, node, '', wanted[present.length]) : remove(node, differing)
}

function nextSplice(text: string, node: Node, wanted: unknown): Splice | undefined {
  const present: unknown = JSON.parse(text.slice(node.offset, endOf(node)))
  if (isSameValue(present, wanted)) return undefined
  if (isObject(present) && isObject(wanted)) return nextInObject(text, node, wanted)
  if (Array.isArray(present) && Array.isArray(wanted)) return nextInList(text, node, present, wanted)
  return [node.offset, endOf(node), print(text, wanted, spaceBefore(text, (node.parent ?? node).offset))]
}

/** Edits a strict JSON text (or a blank one) until it holds `wanted`, keeping its order, indentation and line ends. */
export function rewrite(original: string, wanted: Settings): string {
  if (original.trim() === '') return jsonText(wanted)
  let text = original
  while (!isSameValue(JSON.parse(text), wanted)) {
    const tree = parseTree(text)
    const splice = tree && nextSplice(text, tree, wanted)
    if (!splice) throw new Error('The edited settings are not what was intended.')
    const [start, end, insert] = splice
    text = text.slice(0, start) + insert + text.slice(end)
  }
  return text
}
