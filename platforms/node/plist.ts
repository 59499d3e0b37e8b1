import { parse } from 'plist'
import { decode } from '../../src/shared/text.ts'

const AMPERSAND = /<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<!--[\s\S]*?(?:-->|$)|&(?!#?\w+;)/g

/** The library takes such an ampersand as text without a word, but it is not XML. */
function refuseBareAmpersand(xml: string): void {
  for (const { 0: found, index } of xml.trimStart().startsWith('<') ? xml.matchAll(AMPERSAND) : []) {
    if (found !== '&') continue
    throw new Error(`line ${xml.slice(0, index).split(/\r\n?|\n/).length} has an & that must be written as &amp;`)
  }
}

/** The library's XML reader prints what it finds malformed, guesses, and goes on. This throws instead. */
export function parseXmlStrictly(xml: string): unknown {
  refuseBareAmpersand(xml)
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
