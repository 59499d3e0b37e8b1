import { hostname } from 'node:os'
import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fileUrl } from '../../../src/store/paths.ts'
import { newToken } from '../../../src/viewer/links.ts'
import { addressOf } from '../../../src/viewer/server/address.ts'

test.each([
  ['/my prójèct/#1?/100%.html', 'file:///my%20pr%C3%B3j%C3%A8ct/%231%3F/100%25.html'],
  ['C:\\Users\\A B\\app/.carryover/x.html', 'file:///C:/Users/A%20B/app/.carryover/x.html'],
  ['\\\\files\\share\\app/x.html', 'file://files/share/app/x.html'],
])('the link to %s is %s', (path, url) => {
  expect(fileUrl(path)).toBe(url)
})

test('a file link leads back to its file, whatever the name', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (name) => {
      const path = `/a${name.replaceAll('/', '')}b/page.html`
      expect(fileURLToPath(fileUrl(path), { windows: false })).toBe(path)
    }),
  )
})

test('tokens are 22 characters that need no escaping, and do not repeat', () => {
  const tokens = Array.from({ length: 1000 }, newToken)
  expect(new Set(tokens).size).toBe(1000)
  for (const token of tokens) expect(token).toMatch(/^[\w-]{22}$/)
})

test.each([
  ['LocalHost:3846', 'localhost', 3846, 'localhost:3846'],
  ['[::1]:80', '::1', 80, '[::1]'],
  ['0.0.0.0:3846', '0.0.0.0', 3846, `${hostname().toLowerCase()}:3846`],
])('%s listens on %s port %i, for the Host that a browser sends', (text, host, port, expectedHost) => {
  const address = addressOf(text)
  expect([address.host, address.port, address.url.host]).toEqual([host, port, expectedHost])
})
