import { gzipSync } from 'node:zlib'

const SYSTEM_BYTE = 9
const UNKNOWN_SYSTEM = 255

/** Bytes as lines of base64, gzipped first. */
export function pack(bytes: Uint8Array): string {
  const zipped = gzipSync(bytes, { level: 9 })
  // The header names the system that made it, which must not change the export.
  zipped[SYSTEM_BYTE] = UNKNOWN_SYSTEM
  return zipped.toString('base64').replace(/.{120}(?=.)/g, '$&\n')
}
