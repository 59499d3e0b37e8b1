import { parse } from 'plist'
import { decode } from '../decode.ts'

/** The value of an XML or binary property list. Throws on anything else. */
export function parsePlist(bytes: Uint8Array): unknown {
  const isBinary = decode(bytes.subarray(0, 6)) === 'bplist'
  return parse(isBinary ? bytes : decode(bytes))
}
