import { mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { envelop } from '../../../src/handoff/conversation/envelope.ts'
import { previousHandoff } from '../../../src/plugin/facts/ledger.ts'
import * as keep from '../../../src/plugin/store/keep.ts'
import { applyDifference, differenceOf, snapshotOf } from '../../../src/store/difference.ts'
import { readHandoff, readRun } from '../../../src/store/handoffs.ts'
import { PART_BYTES, readJson, writeJson } from '../../../src/store/json.ts'
import { projectNames, projectRecords, projectsAt } from '../../../src/store/listing.ts'
import { fileOf, nameAsSpelled, projectName } from '../../../src/store/paths.ts'
import { readRecord, titleOf } from '../../../src/store/record.ts'
import { pointerFile, readPointer } from '../../../src/store/sessions.ts'
import { answerTo } from '../../../src/viewer/server/answer.ts'
import {
  handoffOf,
  idDaysAgo,
  store,
  storeAsReleased,
  stretchOf,
  temporarySite,
} from '../../harness/stored-handoffs.ts'
import { TranscriptWriter } from '../../harness/transcripts.ts'

const [FIRST, SECOND, THIRD] = [1, 2, 3].map((day) => `handoff-2020010${day}T000000Z`)
const newSite = () => temporarySite(onTestFinished)
const saying = (...texts) => ({ words: texts.map((text) => ({ text })) })

test('any value is rebuilt from any other and their difference', () => {
  const leaf = fc.oneof(fc.nat(3), fc.constantFrom('a', null), fc.jsonValue({ maxDepth: 1 }))
  const field = fc.oneof(leaf, fc.array(leaf), fc.dictionary(fc.constantFrom('x', 'y', '__proto__'), fc.array(leaf)))
  const value = fc.dictionary(fc.constantFrom('a', 'b', 'c'), field).map((one) => JSON.parse(JSON.stringify(one)))
  fc.assert(
    fc.property(value, value, (before, now) => {
      const stored = JSON.parse(JSON.stringify(differenceOf(snapshotOf(before), snapshotOf(now))))
      expect(applyDifference(before, stored)).toEqual(now)
    }),
    { numRuns: 1000 },
  )
})

test("after a summary of the client's, a handoff that was rewound is not continued", async () => {
  const site = newSite()
  const source = { session: site.session, transcript: `${site.top}/transcript.jsonl` }
  const first = await store(site, FIRST, { source })
  const second = await store(site, SECOND, { source, after: first })
  const writer = new TranscriptWriter()
  const continued = async () => {
    site.write(source.transcript, writer.text)
    return (await previousHandoff(site.$, site, [{ kind: 'recap', text: 'A summary' }]))?.reference
  }
  const rows = [
    writer.user('Begin.'),
    ...[first, second].map(({ reference }) => writer.user(envelop(reference, 'A handoff'))),
  ]
  for (const reference of [second.reference, first.reference, undefined]) {
    writer.newest = rows.pop()
    writer.user('Go on.')
    expect(await continued()).toBe(reference)
  }
})

test('saving is one call on the client, gives each handoff of a second its own id, and can be taken back', async () => {
  const site = newSite()
  const first = await keep.saveHandoff(site.$, site, handoffOf(FIRST, site.root))
  expect(site.calls).toHaveLength(1)
  const second = await keep.saveHandoff(site.$, site, handoffOf(FIRST, site.root))
  expect([first.handoff.id, second.handoff.id]).toEqual([FIRST, `${FIRST}-2`])
  // A process that ends here has lost nothing.
  expect((await projectRecords(site, site.root)).map(({ goal }) => goal)).toHaveLength(2)
  for (const saved of [first, second]) await keep.abandon(site.$, site, saved)
  expect(site.names()).toEqual([])
})

test('a handoff is read back exactly, with a field that no version knows yet, and with its measured size', async () => {
  const site = newSite()
  const first = await store(site, FIRST, { ledger: { ...saying('one', 'two'), novel: { items: [1] } } })
  const second = await store(site, SECOND, {
    after: first,
    ledger: { ...saying('two', 'three\ud800'), novel: { items: [1, 2] } },
  })
  const handoff = { ...second.handoff, tokensAfter: { tokens: 9460, isEstimate: false } }
  site.session = 'another'
  await keep.publish(site.$, site, { ...second, handoff })
  expect((await readHandoff(site, second.reference)).handoff).toEqual(handoff)
  expect(site.read(fileOf(site, second.reference, '.data.json'))).not.toContain('two')
  expect(site.read(second.page)).toContain('231k → 9.5k')
  expect((await readRun(site, second.reference)).map((link) => link.handoff.id)).toEqual([FIRST, SECOND])
  expect(await readPointer(site, pointerFile(site, 'session'))).toMatchObject({ reference: second.reference })
  expect(await keep.handoffOfSession(site.$, site, 'another')).toBeUndefined()
})

test('without a transcript a run goes on in memory, and nothing is written', async () => {
  const site = newSite()
  const source = { session: 'session' }
  const first = await store(site, FIRST, { source })
  const second = await store(site, FIRST, { source, after: first })
  await keep.saveNote(site.$, site, 'draft', source, 'draft')
  await keep.saveNote(site.$, site, 'pending', source, 'message')
  expect(await keep.loadRun(site.$, site, second.reference)).toHaveLength(2)
  expect((await keep.handoffOfSession(site.$, site, 'session')).reference).toBe(second.reference)
  expect(site.names()).toEqual([])
})

test('the stored bytes and the calls at each handoff grow in step with the run', async () => {
  const site = newSite()
  const [bytes, calls] = [[], []]
  let after = null
  for (let index = 0; index < 64; index++) {
    site.calls.length = 0
    after = await store(site, idDaysAgo(100 - index), { after, ...stretchOf(index, after?.handoff.ledger, site.root) })
    calls.push(site.calls.length)
    bytes.push(site.paths().reduce((sum, path) => sum + statSync(path).size, 0))
  }
  expect(bytes[63] / 64).toBeLessThan((bytes[15] / 16) * 1.15)
  expect(calls[63]).toBe(calls[15])
  // The newest file has everything, and each earlier one its own part.
  const files = site.paths(site.configFolder).filter((path) => path.endsWith('.md'))
  expect(files.filter((path) => site.read(path).includes('Now do job 5-5.'))).toHaveLength(2)
  expect((await readHandoff(site, after.reference)).handoff.ledger).toEqual(after.handoff.ledger)
})

test('a value past what one call can write is stored in parts, with a character on the edge, and one past 64 MiB is refused', async () => {
  const site = newSite()
  const { handoff, reference } = await keep.saveHandoff(
    site.$,
    site,
    handoffOf(FIRST, site.root, { ledger: saying('語'.repeat(PART_BYTES / 2)) }),
  )
  expect((await readHandoff(site, reference)).handoff.ledger.words[0].text === handoff.ledger.words[0].text).toBe(true)
  await keep.abandon(site.$, site, { handoff, reference, file: 'any' })
  await expect(writeJson(site, `${site.top}/big`, 'a'.repeat(16 * PART_BYTES))).rejects.toThrow('over 64 MiB')
  expect(site.names()).toEqual([])
  site.write(`${site.top}/big`, JSON.stringify(['a'.repeat(PART_BYTES)]))
  expect(await readJson(site, `${site.top}/big`)).toBeUndefined()
})

test('a handoff whose base went while this process held it is stored whole, and one whose base is damaged says so', async () => {
  const site = newSite()
  const first = await store(site, FIRST, { ledger: saying('one') })
  rmSync(fileOf(site, first.reference, '.data.json'))
  const second = await store(site, SECOND, { after: first, ledger: saying('one', 'two') })
  const third = await store(site, THIRD, { after: second, ledger: saying('one', 'two', 'three') })
  expect((await readHandoff(site, third.reference)).handoff.ledger).toMatchObject(saying('one', 'two', 'three'))
  site.write(fileOf(site, second.reference, '.data.json'), '{"format":2,"hand')
  expect(await readHandoff(site, third.reference)).toMatchObject({
    isPartial: true,
    handoff: { ledger: saying('three') },
  })
})

test('whatever is changed in a stored file, no reader throws, hangs or leaves the store', async () => {
  const site = newSite()
  const first = await store(site, FIRST, { ledger: saying('one') })
  const second = await store(site, SECOND, { after: first, ledger: saying('one', 'two') })
  const [, old] = storeAsReleased(site)
  const files = site.paths().filter((path) => path.endsWith('.json'))
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(second.reference, '../../x', [[0, 1e9]], undefined),
  )
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), fc.nat(), junk, async (path, place, value) => {
      const text = site.read(path)
      let count = 0
      JSON.parse(text, (_, field) => (count++ < 0 ? 0 : field))
      let at = 0
      site.write(path, JSON.stringify(JSON.parse(text, (_, field) => (at++ === place % count ? value : field))) ?? '')
      site.calls.length = 0
      const client = keep.storeOf(site.$, site)
      for (const reference of [second.reference, old])
        await Promise.all([readHandoff(client, reference), readRun(client, reference)])
      await Promise.all([projectRecords(client, site.root), readPointer(client, pointerFile(site, 'session'))])
      site.write(path, text)
      expect(site.calls.filter((called) => called.includes('..'))).toEqual([])
    }),
    { numRuns: 400 },
  )
})

test.each([{ format: 3 }, { next: [7] }, { growth: ['"><script>'] }, { tokensAfter: null }, { goal: 7 }])(
  'a record with %j counts as missing',
  async (fields) => {
    const site = newSite()
    const { reference } = await store(site, FIRST)
    site.write(fileOf(site, reference, '.json'), JSON.stringify({ ...(await readRecord(site, reference)), ...fields }))
    expect(await readRecord(site, reference)).toBeUndefined()
  },
)

test.each(['project', 'private'])(
  'what 0.1.0 stored under storage: %s opens whole, is not rewritten, and its run goes on',
  async (storage) => {
    const site = newSite()
    const [first, second] = storeAsReleased(site, storage)
    const texts = () =>
      site
        .paths()
        .filter((path) => /202701.*\.(?:md|ledger\.json)$|\.carryover.*html$/.test(path))
        .map(site.read)
    const before = texts()
    const old = await keep.handoffOfSession(site.$, site, '00000000-0000-4000-8000-000000000001')
    expect(old.handoff.ledger).toMatchObject(JSON.parse(site.read(fileOf(site, second, '.ledger.json'))))
    expect(old.handoff.brief.text).toMatch(
      /^## Goal\n\nTest the retries.*```ts\nconst wait = 2 \*\* attempt\n```.*the limit\.$/s,
    )
    expect(old.handoff.since).toMatchObject([
      { kind: 'reply', text: 'Is five retries enough?' },
      { typed: 'Five is enough.' },
    ])
    expect(site.read(old.file)).toContain('# Handoff of 2027-01-02')

    const [token] = site
      .names()
      .filter((name) => /^[\w-]{22}\.json$/.test(name))
      .map((name) => name.slice(0, 22))
    const template = readFileSync('dist/plugin/viewer/page.html', 'utf8')
    const { redirect } = await answerTo(site, template, `/${token}/${first.split('/')[1]}.html`)
    const { page } = await answerTo(site, template, redirect)
    expect([page.includes(`href="../${second}.html">Next`), page.includes('password is [masked]')]).toEqual([
      true,
      true,
    ])

    const next = await store(site, 'handoff-20280101T000000Z', { after: old, ledger: old.handoff.ledger })
    expect(await readHandoff(site, next.reference)).toEqual({
      handoff: next.handoff,
      reference: next.reference,
      file: next.file,
    })
    expect((await readRun(site, next.reference)).map(({ reference }) => reference)).toEqual([
      first,
      second,
      next.reference,
    ])
    expect(site.read(next.page)).toContain('Handoff 3')
    expect(site.read(fileOf(site, second, '.html'))).toContain(`href="../${next.reference}.html">Next`)
    expect((await readHandoff(site, second)).handoff).toEqual(old.handoff)
    expect(texts()).toEqual(before)
  },
)

test("0.1.0's Markdown gives the same brief after an editor has saved it", async () => {
  const site = newSite()
  const [reference] = storeAsReleased(site)
  const { handoff, file } = await readHandoff(site, reference)
  const text = `\ufeff${site.read(file).replaceAll('\n', '\r\n')}`
  for (const encoding of ['utf8', 'utf16le']) {
    site.write(file, Buffer.from(text, encoding))
    expect((await readHandoff(site, reference)).handoff).toEqual(handoff)
  }
})

test('a drive is one project however it is spelled, and what 0.1.0 stored under either spelling is found', () => {
  expect(new Set(['c:\\app', 'C:\\app', 'c:/app'].map(projectName)).size).toBe(1)
  expect(projectNames('C:\\app')).toEqual(['C:\\app', 'c:\\app'].map(nameAsSpelled))
  expect(projectName('/project')).toBe('project-ce16e2bf')
})

test('a deleted project is not made again, and a run goes on in a renamed one', async () => {
  const site = newSite()
  const first = await store(site, FIRST, { ledger: saying('one') })
  renameSync(site.root, `${site.top}/renamed`)
  const second = await store(site, SECOND, { after: first, ledger: saying('one', 'two') })
  expect([second.shareable, second.problems, statSync(site.root, { throwIfNoEntry: false })]).toEqual([
    undefined,
    [],
    undefined,
  ])
  site.root = `${site.top}/renamed`
  const third = await store(site, THIRD, { after: second, ledger: saying('one', 'two', 'three') })
  expect((await readHandoff(site, third.reference)).handoff).toEqual(third.handoff)
  expect(third.shareable).toBe(`${site.root}/.carryover/handoff/${THIRD}.md`)
})

test("a copy that has its own record is no sign of a rename, though a deleted project's handoff has its id", async () => {
  const site = newSite()
  const { root } = site
  rmSync((await store(site, FIRST)).file)
  site.root = `${site.top}/deleted`
  await store(site, FIRST)
  expect(await projectsAt(site, root)).toEqual(projectNames(root))
})

test('output that the previous message told is left out of the next shareable copy', async () => {
  const site = temporarySite(onTestFinished)
  const calls = [
    { id: 'a', tool: 'Bash', input: { command: 'cat n' }, output: 'use Zq5fakeOut9', isError: false, record: {} },
  ]
  const after = await store(site, FIRST, { since: [{ kind: 'reply', text: '', calls }] })
  const { shareable } = await store(site, SECOND, { after, brief: { text: '## Goal\nConnect with Zq5fakeOut9.' } })
  expect(site.read(shareable)).toContain('Connect with [private].')
})

test.each(['.carryover', '.carryover/handoff'])('a link at %s loses only the shareable copy', async (link) => {
  const site = newSite()
  mkdirSync(`${site.top}/elsewhere`)
  if (link.includes('/')) mkdirSync(`${site.root}/.carryover`)
  symlinkSync(`${site.top}/elsewhere`, `${site.root}/${link}`)
  const { shareable, page } = await store(site, FIRST)
  expect([shareable, site.paths(`${site.top}/elsewhere`)]).toEqual([undefined, []])
  expect(site.read(page)).toContain(`The goal of ${FIRST}`)
})

test('a saved handoff always has a shareable file, and leaves its conversation with the one before, whole', async () => {
  const site = newSite()
  site.options = { ...site.options, storage: 'private' }
  const first = await store(site, FIRST, { ledger: saying('one') })
  const second = await store(site, SECOND, { after: first, ledger: saying('one', 'two') })
  const third = await store(site, THIRD, { after: second, mode: 'saved' })
  expect([second.shareable, third.shareable]).toEqual([undefined, fileOf(site, third.reference, '.shareable.md')])
  expect((await keep.handoffOfSession(site.$, site, 'session')).reference).toBe(second.reference)
  expect(site.read(second.file)).toContain('\none\n')
  expect(site.paths(site.root)).toEqual([])
})

test('handoffs are listed newest first, and found by an id, its start or a path', async () => {
  const site = newSite()
  const saved = []
  for (let count = 0; count < 11; count++) saved.push(await store(site, FIRST))
  expect(await keep.recentHandoffs(site.$, site, 1, 3)).toEqual([])
  const recent = await store(site, idDaysAgo(2.9))
  expect((await keep.recentHandoffs(site.$, site, 1, 3))[0].reference).toBe(recent.reference)
  expect((await keep.recentHandoffs(site.$, site, 4)).map(({ id }) => id).slice(1)).toEqual([
    `${FIRST}-11`,
    `${FIRST}-10`,
    `${FIRST}-9`,
  ])
  const find = async (name) => (await keep.findHandoff(site.$, site, name))?.handoff.id
  for (const name of [FIRST, FIRST.slice(8), saved[0].file, saved[0].shareable]) expect(await find(name)).toBe(FIRST)
  expect(await find(recent.handoff.id.slice(8, 16))).toBe(recent.handoff.id)
  await expect(find('2020')).rejects.toThrow('11 handoffs start with 2020')
  for (const name of ['handoff.md', 'openspec/changes/x/handoff.md', '', '/etc/passwd'])
    expect(await find(name)).toBeUndefined()
})

test.each([
  ['Port **the** `retry` code, see [docs](http://x)', 'Port the retry code, see docs'],
  ['Fix `__init__.py` and *.ts', 'Fix __init__.py and *.ts'],
  ['word '.repeat(100), `${'word '.repeat(32).trim()}…`],
  ['請求書の再試行を移す'.repeat(30), `${'請求書の再試行を移す'.repeat(8)}…`],
  ['😀'.repeat(200), `${'😀'.repeat(160)}…`],
])('a title is plain text, cut where it makes sense (%#)', (text, title) => {
  expect(titleOf(text)).toBe(title)
})
