import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseStatus, STATUS_FIELDS, statusText } from '../../../src/store/status.ts'

const STATUS = { format: '1', version: '0.2.0', client: '2.1.358-beta.1', hook: 'yes', starts: '0', lastStart: '17' }

test('a status comes back as it was written, also with CRLF', () => {
  expect(parseStatus(statusText(STATUS))).toEqual(STATUS)
  expect(parseStatus(statusText(STATUS).replaceAll('\n', '\r\n'))).toEqual(STATUS)
})

test('one of another format is no status, and one that is half written has no half value', () => {
  expect(parseStatus(statusText({ ...STATUS, format: '12' }))).toEqual({})
  expect(parseStatus(statusText(STATUS).slice(0, -2))).not.toHaveProperty('lastStart')
})

test('whatever a user puts in the file, only known fields with plain values come out', () => {
  const name = fc.constantFrom(...Object.keys(STATUS_FIELDS), '__proto__', 'note')
  const value = fc.oneof(fc.constantFrom(...Object.values(STATUS)), fc.string({ unit: 'binary' }))
  const line = fc.tuple(name, value, value).map(([key, one, other]) => `${key}=${one}${other.slice(9)}\n`)
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      for (const [key, found] of Object.entries(parseStatus(`format=1\n${lines.join('')}`))) {
        expect(Object.keys(STATUS_FIELDS)).toContain(key)
        expect(found).toMatch(/^[\w.+-]{1,40}$/)
      }
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 500) },
  )
})
