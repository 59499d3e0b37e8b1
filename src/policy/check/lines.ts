// Where a key stands in a policy's file.
import { type Member, outline, type Span } from '../json-outline.ts'
import { type KeyPath, type Settings, valueAt } from '../settings.ts'

/** One file of a policy as its admin has it. */
export interface CheckedFile {
  place: string
  settings: Settings
  bytes: Uint8Array
  /** A binary property list has none. */
  text?: string
  plist?: { holder: Settings }
  registry?: { value: string }
}

export const isJson = ({ plist, registry }: CheckedFile): boolean => !plist && !registry

function offsetInJson(top: Span, path: KeyPath): number {
  let [span, offset] = [top, top.start]
  for (const step of path) {
    const entry = typeof step === 'number' ? span.entries[step] : span.entries.findLast(({ key }) => key === step)
    if (!entry) break
    ;[span, offset] = [entry.value, entry.start]
  }
  return offset
}

/** In a property list or a .reg file: each key is looked for after the one above it, and then a list's item. */
function offsetBySearch({ text = '', settings, plist }: CheckedFile, path: KeyPath): number {
  const start = Math.max(text.search(plist ? /mcx_preference_settings/ : /^"Settings"=/im), 0)
  return path.reduce<number>((offset, step, index) => {
    const word = typeof step === 'number' ? valueAt(settings, path.slice(0, index + 1)) : step
    const spellings =
      typeof word === 'string' ? [`>${word.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}<`, `"${word}`] : []
    return spellings.map((spelling) => text.indexOf(spelling, offset)).find((found) => found >= 0) ?? offset
  }, start)
}

function duplicatesIn(span: Span, above: KeyPath): { path: KeyPath; entry: Member }[] {
  const lastByKey = new Map(span.entries.map((entry) => [entry.key, entry]))
  return span.entries.flatMap((entry, index) => {
    const path = [...above, entry.key ?? index]
    return entry.key !== undefined && lastByKey.get(entry.key) !== entry
      ? { path, entry }
      : duplicatesIn(entry.value, path)
  })
}

const XML_STRUCTURE = /<!--[\s\S]*?-->|<!\[CDATA\[[\s\S]*?\]\]>|<key\s*>([^<]*)|<(\/?)dict\s*>/g

/** The path starts below a profile's own keys. */
function duplicatesInXml(text: string): { path: KeyPath; start: number }[] {
  const found: { path: KeyPath; start: number }[] = []
  const open: { starts: Map<string, number>; key?: string }[] = [{ starts: new Map() }]
  for (const { 1: key, 2: slash, index } of text.matchAll(XML_STRUCTURE)) {
    if (slash === '') open.push({ starts: new Map() })
    else if (slash) open.pop()
    const dictionary = open.at(-1)
    if (key === undefined || !dictionary) continue
    const start = dictionary.starts.get(key)
    dictionary.starts.set(key, index)
    dictionary.key = key
    if (start === undefined) continue
    const keys = open.flatMap((one) => one.key ?? [])
    const top = keys.slice(0, -1).findLastIndex((one) => /^(?:PayloadContent|mcx_preference_settings)$/.test(one))
    found.push({ path: keys.slice(top + 1), start })
  }
  return found
}

export interface Lines {
  /** Of the deepest part of the path that the file has. */
  lineOf(path: KeyPath): number | undefined
  /** The keys that a later one of the same name replaces. */
  duplicates: { path: KeyPath; line?: number }[]
}

export function linesOf(file: CheckedFile): Lines {
  const { text } = file
  const lines = new Uint32Array((text?.length ?? 0) + 1).fill(1)
  let line = 1
  for (const { index, 0: content } of text?.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? []) {
    lines.fill(line++, index, index + content.length)
  }
  const lineAt = (offset: number): number | undefined => (text === undefined ? undefined : lines[offset])
  const json = isJson(file) ? text : (file.registry?.value ?? file.plist?.holder.Settings)
  const top = typeof json === 'string' && json.trim() ? outline(json) : undefined
  const lineOf = (path: KeyPath) => lineAt(top && isJson(file) ? offsetInJson(top, path) : offsetBySearch(file, path))
  const duplicates = (top ? duplicatesIn(top, []) : []).map(({ path, entry }) => ({
    path,
    line: isJson(file) ? lineAt(entry.start) : lineOf(path),
  }))
  const inXml = duplicatesInXml((file.plist && text) ?? '').map(({ path, start }) => ({ path, line: lineAt(start) }))
  return { lineOf, duplicates: [...duplicates, ...inXml] }
}
