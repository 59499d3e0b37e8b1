/// <reference path="./jsonc-scanner.d.ts" />
// Only the scanner is imported. The package's entry doubles the code, and Claude Code parses the plugin at every start.
import { createScanner } from 'jsonc-parser/lib/esm/impl/scanner.js'

/** Where a value lies in a JSON text. */
export interface Span {
  start: number
  end: number
  /** The members of an object or the items of a list. */
  entries: Member[]
}

export interface Member {
  /** Where its key begins, or in a list its value. */
  start: number
  key?: string
  value: Span
}

/** Thrown at the first token that strict JSON does not allow. */
export class Unexpected extends Error {
  readonly offset: number

  constructor(offset: number) {
    super(`Unexpected text at offset ${offset}`)
    this.offset = offset
  }
}

const SCALAR = /^(?:"|-?\d|(?:true|false|null)$)/
const CLOSERS: Record<string, string> = { '{': '}', '[': ']' }

/** Where each value of a strict JSON text lies. */
export function outline(text: string): Span {
  const scanner = createScanner(text)
  let token = ''

  function advance(): void {
    do {
      scanner.scan()
      token = text.slice(scanner.getTokenOffset(), scanner.getPosition())
    } while (/^[ \t\r\n]/.test(token))
  }

  function take(isExpected: boolean): void {
    if (!isExpected || scanner.getTokenError()) throw new Unexpected(scanner.getTokenOffset())
    advance()
  }

  function entry(hasKey: boolean): Member {
    const start = scanner.getTokenOffset()
    if (!hasKey) return { start, value: value() }
    const key = scanner.getTokenValue()
    take(token.startsWith('"'))
    take(token === ':')
    return { start, key, value: value() }
  }

  function value(): Span {
    const start = scanner.getTokenOffset()
    const closer = token.length === 1 ? CLOSERS[token] : undefined
    const entries: Member[] = []
    if (closer) advance()
    while (closer && token !== closer) {
      if (entries.length > 0) take(token === ',')
      entries.push(entry(closer === '}'))
    }
    const end = scanner.getPosition()
    take(closer !== undefined || SCALAR.test(token))
    return { start, end, entries }
  }

  advance()
  const top = value()
  take(token === '')
  return top
}
