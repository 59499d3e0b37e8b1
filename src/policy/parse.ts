import { isObject, type Settings } from './settings.ts'
import { findSyntaxFault } from './syntax.ts'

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
