import { visit } from 'jsonc-parser'

interface SyntaxFault {
  fault: string
  offset: number
}

/** The first thing that is wrong in a text that `JSON.parse` refused. */
export function findSyntaxFault(text: string): SyntaxFault {
  let first: SyntaxFault | undefined
  let lastComma = -1
  const onError = (_code: number, offset: number): void => {
    if (first) return
    const isTrailing = /[\]}]/.test(text.charAt(offset)) && text.slice(lastComma + 1, offset).trim() === ''
    if (lastComma >= 0 && isTrailing) first = { fault: 'has a trailing comma', offset: lastComma }
    else if (offset >= text.trimEnd().length) first = { fault: 'ends too early', offset: text.trimEnd().length }
    else
      first = { fault: /^\/[/*]/.test(text.slice(offset, offset + 2)) ? 'has a comment' : 'is not valid JSON', offset }
  }
  const onSeparator = (separator: string, offset: number): void => {
    if (separator === ',') lastComma = offset
  }
  try {
    visit(text, { onError, onSeparator }, { disallowComments: true })
  } catch {
    // Nesting deep enough to overflow the stack leaves the fault without a place.
  }
  return first ?? { fault: 'is not valid JSON', offset: 0 }
}
