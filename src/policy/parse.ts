import { outline, Unexpected } from './json-outline.ts'
import { isObject, type Settings } from './settings.ts'

/** Claude Code reads no larger settings file. */
export const MAX_SETTINGS_BYTES = 2 * 1024 * 1024

/** `fault` is the end of a sentence that starts with the file. It never quotes the file, which may hold secrets. */
export type Parsed = { settings: Settings } | { fault: string; line?: number }

/** Reads settings as strictly as Claude Code does: blank text is no settings, and anything else is one JSON object. */
export function parseSettings(text: string): Parsed {
  if (text.trim() === '') return { settings: {} }
  try {
    const value: unknown = JSON.parse(text)
    return isObject(value)
      ? { settings: value }
      : { fault: 'is not a JSON object', line: lineAt(text, text.search(/\S/)) }
  } catch {
    const { fault, offset } = findSyntaxFault(text)
    return { fault, line: lineAt(text, offset) }
  }
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length

interface SyntaxFault {
  fault: string
  offset: number
}

function faultAt(text: string, offset: number): SyntaxFault {
  const [before, after] = [text.slice(0, offset).trimEnd(), text.slice(offset)]
  if (before.endsWith(',') && /^[\]}]/.test(after)) return { fault: 'has a trailing comma', offset: before.length - 1 }
  if (after.trim() === '') return { fault: 'ends too early', offset: before.length }
  return { fault: /^\/[/*]/.test(after) ? 'has a comment' : 'is not valid JSON', offset }
}

/** The first thing that is wrong in a text that `JSON.parse` refused. */
function findSyntaxFault(text: string): SyntaxFault {
  try {
    outline(text)
  } catch (error) {
    if (error instanceof Unexpected) return faultAt(text, error.offset)
  }
  // Nesting deep enough to overflow the stack leaves the fault without a place.
  return { fault: 'is not valid JSON', offset: 0 }
}
