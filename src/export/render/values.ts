// Writes a policy's values as JSON or as a property list, and refuses those that either would change.
import { isDictionary } from '../../policy/settings.ts'
import { ProblemError } from '../../shared/problem.ts'
import { Real } from '../existing/policy.ts'

type Container = 'JSON' | 'a property list'

const MAX_DEPTH = 100

/** The characters of XML 1.0. */
const XML_TEXT = /^[\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u

const isRounded = (value: number): boolean => Math.abs(value) > Number.MAX_SAFE_INTEGER

/** What a value is, if the container cannot hold it. */
const MISFIT: Record<Container, (value: unknown) => string | undefined> = {
  JSON(value) {
    if (value instanceof Date) return 'a date'
    if (value instanceof Uint8Array) return 'binary data'
    if (value instanceof Real && !Number.isFinite(value.value)) return `the number ${value}`
    return typeof value === 'bigint' ? 'a number too large to keep exactly' : undefined
  },
  'a property list'(value) {
    if (value === null) return 'null'
    return typeof value === 'string' && !XML_TEXT.test(value) ? 'text with a control character' : undefined
  },
}

const FIXES: Record<Container, string> = {
  JSON: 'Make it a string or remove it, or export "mobileconfig" or "plist", which can hold it.',
  'a property list': 'Change or remove it, or export a format that carries JSON, such as "script".',
}

function refusal(path: string[], reason: string, fix: string): ProblemError {
  return new ProblemError(`${path.slice(0, 12).join(' > ')} ${reason}.`, fix)
}

/** Refuses a value that would be dropped or changed when written. */
export function assertFits(value: unknown, container: Container, path: string[] = []): void {
  if (path.length > MAX_DEPTH) throw refusal(path, `is nested more than ${MAX_DEPTH} deep`, 'Remove it.')
  if (typeof value === 'number' && isRounded(value)) {
    throw refusal(path, 'is a number too large to keep exactly', 'Make it a string or remove it.')
  }
  const misfit = MISFIT[container](value)
  if (misfit) throw refusal(path, `is ${misfit}, which ${container} cannot hold`, FIXES[container])
  if (!isDictionary(value) && !Array.isArray(value)) return
  for (const [key, item] of Object.entries(value)) {
    assertFits(key, container, [...path, key])
    assertFits(item, container, [...path, key])
  }
}

/** JSON that no code page can garble: every character outside printable ASCII is an escape. */
export const asciiJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
