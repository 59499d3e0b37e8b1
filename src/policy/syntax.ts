import { outline, Unexpected } from './json-outline.ts'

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
export function findSyntaxFault(text: string): SyntaxFault {
  try {
    outline(text)
  } catch (error) {
    if (error instanceof Unexpected) return faultAt(text, error.offset)
  }
  // Nesting deep enough to overflow the stack leaves the fault without a place.
  return { fault: 'is not valid JSON', offset: 0 }
}
