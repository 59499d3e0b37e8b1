import { parse } from 'plist'
import { decode } from '../../src/shared/text.ts'

/** The library's XML reader prints what it finds malformed, guesses, and goes on. This throws instead. */
export function parseXmlStrictly(xml: string): unknown {
  const { error } = console
  const complaints: string[] = []
  console.error = (complaint: string) => complaints.push(complaint.replace(/^.*\t/, ''))
  try {
    const value = parse(xml)
    if (complaints.length > 0) throw new Error(complaints[0])
    return value
  } finally {
    console.error = error
  }
}

/** The value of an XML or binary property list. Throws on anything else. */
export function parsePlist(bytes: Uint8Array): unknown {
  const isBinary = decode(bytes.subarray(0, 6)) === 'bplist'
  return isBinary ? parse(bytes) : parseXmlStrictly(decode(bytes))
}
