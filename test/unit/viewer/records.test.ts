import { expect, test } from 'vitest'
import { nodeDisk } from '../../../src/viewer/node-disk.ts'
import { readPointer, readRecord, readStored } from '../../../src/viewer/records.ts'
import { sizesInWords } from '../../../src/viewer/sizes.ts'
import { recordOf } from '../../harness/stored-handoffs.ts'

const ID = 'handoff-20270102T093000Z'

test('a record, a session pointer, a served link and a server state of format 1 are read', async () => {
  const record = await readRecord(nodeDisk, `test/fixtures/viewer/${ID}.json`)
  expect(record.goal).toBe('Move billing to the new queue')
  expect(sizesInWords(record)).toBe('231k → ~18k tokens (estimated)')
  expect(await readPointer(nodeDisk, 'test/fixtures/viewer/session.json')).toMatchObject({
    record: expect.stringContaining(`/${ID}.json`),
    link: 'http://127.0.0.1:3846/q3Jx0fYk1mW8u-Zr5TbH2g',
  })
  expect((await readPointer(nodeDisk, 'test/fixtures/viewer/link.json')).record).toMatch(`/${ID}.json`)
  expect(await readStored(nodeDisk, 'test/fixtures/viewer/server.json')).toMatchObject({ pid: 4242 })
})

test.each([
  ['is empty', ''],
  ['is cut short', JSON.stringify(recordOf(ID)).slice(0, 80)],
  ['is null', 'null'],
  ...[
    { format: 2 },
    { id: 'handoff-20270102T093001Z' },
    { earlier: ['../../outside'] },
    { growth: ['"><script>'] },
    { tokensAfter: null },
    { goal: 7 },
  ].map((fields) => [`has ${JSON.stringify(fields)}`, JSON.stringify({ ...recordOf(ID), ...fields })]),
])('a record that %s counts as missing', async (_, text) => {
  expect(await readRecord({ read: async () => text }, `/private/${ID}.json`)).toBeUndefined()
})

test('measured sizes carry no mark', () => {
  expect(sizesInWords(recordOf(ID, { tokensAfter: { tokens: 9460, isEstimate: false } }))).toBe('231k → 9.5k tokens')
})
