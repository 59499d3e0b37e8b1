import { utf16fromString } from '@exodus/bytes/utf16.js'

const MARK = '\ufeff'

export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text)

/** The text as bytes, with the byte order mark and the encoding of the file that it replaces. */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  if (original[0] === 0xff) return utf16fromString(MARK + text, 'uint8-le')
  if (original[0] === 0xfe) return utf16fromString(MARK + text, 'uint8-be')
  return utf8(original[0] === 0xef ? MARK + text : text)
}

export async function sha256(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', new Uint8Array(bytes)))
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('')
}

export function isSameContent(one: Uint8Array | null, other: Uint8Array | null): boolean {
  if (one === null || other === null) return one === other
  if (one.length !== other.length) return false
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false
  return true
}
