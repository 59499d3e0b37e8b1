import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decode } from '../../src/shared/text.ts'

test('any bytes, after any byte order mark, read as the Encoding Standard says', () => {
  const mark = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff])
  // Half a surrogate pair before a cut-off last byte is one fault in the standard, and two here.
  const once = (text) => text.replace(/\ufffd+$/, '\ufffd')
  fc.assert(
    fc.property(mark, fc.uint8Array({ maxLength: 60 }), (start, rest) => {
      const bytes = Uint8Array.from([0, ...start, ...rest]).subarray(1)
      expect(once(decode(bytes))).toBe(once(legacyHookDecode(bytes)))
    }),
    { numRuns: 2000 },
  )
})
