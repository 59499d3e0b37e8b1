import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** The text of a file as people save it: UTF-8, or UTF-8 or UTF-16 with a byte order mark. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes)
