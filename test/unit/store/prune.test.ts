import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { loadHandoff, loadNote, pruneAtStart, saveNote } from '../../../src/plugin/store/keep.ts'
import { readHandoff } from '../../../src/store/handoffs.ts'
import { allProjects } from '../../../src/store/listing.ts'
import { fileOf, sharedFolder } from '../../../src/store/paths.ts'
import { findPurges } from '../../../src/store/purge.ts'
import { linkFile, pointerFile, writePointer } from '../../../src/store/sessions.ts'
import { idDaysAgo, store, storeAsReleased, temporarySite } from '../../harness/stored-handoffs.ts'

const [OLD, NEW] = [idDaysAgo(31), idDaysAgo(29)]
const privateFilesOf = (id) => ['.data.json', '.html', '.json', '.md'].map((ending) => id + ending)
const newSite = () => temporarySite(onTestFinished)

/** Starts a new conversation, long after the others were last used. */
async function start(site, keepDays = 30) {
  for (const path of site.paths().filter((one) => /sessions\/[^.]+\.json$/.test(one)))
    site.write(path, site.read(path).replace(/"resumedAt":\d+/, '"resumedAt":1'))
  site.options = { ...site.options, keepDays }
  site.session = 'new'
  expect(await pruneAtStart(site.$, site)).toEqual([])
}

test('every file of an old handoff goes, with its pointers, links and drafts, and nothing else', async () => {
  const site = newSite()
  for (const [session, id] of Object.entries({ old: OLD, recent: NEW })) {
    site.session = session
    const { reference, handoff } = await store(site, id)
    await writePointer(site, linkFile(site, `${session}-token`), { reference })
    for (const kind of ['draft', 'pending'])
      await saveNote(site.$, site, kind, { ...handoff.source, session }, { brief: id })
    if (id === OLD) site.write(fileOf(site, reference, '.json').replace(/json$/, 'pending.json'), 'as 0.1.0 left it')
  }
  for (const path of site.paths().filter((one) => /old\.\w+\.json/.test(one)))
    site.write(path, site.read(path).replace(/"savedAt":\d+/, '"savedAt":1'))
  const others = ['notes.md', `${OLD}.md.bak`, `${OLD}.json`, `${OLD} copy.md`, 'handoff-20209999T000000Z.md']
  for (const name of others) site.write(`${sharedFolder(site.root)}/${name}`, 'mine')
  await start(site)
  const ours = [
    'recent.json',
    'recent-token.json',
    'recent.draft.json',
    'recent.pending.json',
    'pruned.json',
    '.gitignore',
  ]
  expect(site.names()).toEqual([...privateFilesOf(NEW), `${NEW}.md`, ...ours, ...others].sort())
  expect(await loadNote(site.$, site, 'draft', 'recent')).toEqual({ brief: NEW })
})

test.each([
  ['neither is set', 0, {}, [10, 20, 40], [10, 20, 40]],
  ["the user's cleanupPeriodDays is set", 0, { user: 30 }, [10, 20], [10, 20, 40]],
  ["the organization's is longer than the user's", 0, { user: 5, policy: 30 }, [10, 20], [10, 20, 40]],
  ['keepDays is shorter', 15, { policy: 30 }, [10], [10]],
  ['cleanupPeriodDays is shorter', 30, { user: 15 }, [10], [10, 20]],
  ['cleanupPeriodDays is no number of days', 0, { user: 0, policy: '5' }, [10, 20, 40], [10, 20, 40]],
])('when %s, the right copies stay', async (_, keepDays, cleanup, own, shared) => {
  const site = newSite()
  for (const [source, cleanupPeriodDays] of Object.entries(cleanup)) site.settings[source] = { cleanupPeriodDays }
  const saved = {}
  for (const days of [10, 20, 40]) saved[days] = await store(site, idDaysAgo(days))
  await start(site, keepDays)
  const left = (name) => [10, 20, 40].filter((days) => existsSync(saved[days][name]))
  expect([left('file'), left('shareable')]).toEqual([own, shared])
})

test("another project's copies can still be found once cleanupPeriodDays has taken its private ones", async () => {
  const site = newSite()
  const { shareable } = await store(site, OLD)
  site.root = `${site.top}/elsewhere`
  site.settings.user = { cleanupPeriodDays: 30 }
  await start(site, 0)
  expect((await findPurges(site)).flatMap(({ files }) => files)).toContain(shareable)
  site.write(`${site.configFolder}/carryover/pruned.json`, '{}')
  await start(site, 30)
  expect([existsSync(shareable), await allProjects(site)]).toEqual([false, []])
})

test('a start reaches every project, deleted ones too, once a day, and spares what a resumed conversation came from', async () => {
  const site = newSite()
  const resumed = await store(site, OLD)
  for (const name of ['other', 'deleted']) {
    site.root = `${site.top}/${name}`
    site.session = name
    mkdirSync(site.root)
    await store(site, OLD)
  }
  rmSync(site.root, { recursive: true })
  await writePointer(site, pointerFile(site, 'new'), { reference: resumed.reference })
  await start(site)
  expect(site.names().filter((name) => name.startsWith(OLD))).toEqual([...privateFilesOf(OLD), `${OLD}.md`])
  expect([existsSync(resumed.file), await site.files.list(`${site.configFolder}/carryover/projects`)]).toEqual([
    true,
    [resumed.reference.split('/')[0]],
  ])
  const late = await store(site, OLD)
  await start(site)
  expect(existsSync(late.file)).toBe(true)
})

test.each(['.carryover', '.carryover/handoff', `.carryover/handoff/${OLD}.md`])(
  'a link at %s is not followed',
  async (name) => {
    const site = newSite()
    const file = `${site.top}/outside/.carryover/handoff/${OLD}.md`
    site.write(file, 'mine')
    mkdirSync(dirname(`${site.root}/${name}`), { recursive: true })
    symlinkSync(`${site.top}/outside/${name}`, `${site.root}/${name}`)
    await start(site)
    expect(site.read(`${site.root}/.carryover/handoff/${OLD}.md`)).toBe('mine')
  },
)

test("paths inside a record delete nothing, so a change's handoff.md stays", async () => {
  const site = newSite()
  site.write(`${site.root}/openspec/changes/x/tasks.md`, '')
  const { shareable } = await store(site, OLD, { change: { folder: 'openspec/changes/x', nextTask: 'Index' } })
  await start(site)
  expect([shareable, site.names()]).toEqual([
    `${site.root}/openspec/changes/x/handoff.md`,
    ['handoff.md', 'pruned.json', 'tasks.md'],
  ])
})

test("0.1.0's files go by the same rules, and a run that went on from them loses nothing", async () => {
  const site = newSite()
  const after = await loadHandoff(site.$, site, storeAsReleased(site)[1])
  const next = await store(site, 'handoff-29990101T000000Z', { after, ledger: after.handoff.ledger })
  await start(site, (Date.now() - Date.parse('2027-01-03')) / 86_400_000)
  expect(site.names().filter((name) => name.includes('2027'))).toEqual([])
  expect((await readHandoff(site, next.reference)).handoff).toEqual(next.handoff)
  expect(site.read(next.page)).not.toContain('2027')
})

test('in any tree, across projects, before and after any pruning: whole ledgers, no dead link, no other branch', async () => {
  const steps = fc.array(fc.record({ back: fc.oneof(fc.constant(0), fc.constant(0), fc.nat(3)), moves: fc.nat(5) }), {
    minLength: 4,
    maxLength: 14,
    size: 'max',
  })
  await fc.assert(
    fc.asyncProperty(steps, fc.nat(), async (shape, cut) => {
      const site = newSite()
      const run = []
      for (const [index, { back, moves }] of shape.entries()) {
        if (moves === 0) site.root = `${site.top}/project-${index}`
        const parent = run.at(-1 - back) ?? run[0]
        const after = parent && (await loadHandoff(site.$, site, parent.reference))
        const words = [...(after?.handoff.ledger.words ?? []), { text: `word ${index}.` }]
        const saved = await store(site, idDaysAgo(50 - index), { after, ledger: { words } })
        run.push({ ...saved, line: [...(parent?.line ?? []), saved.reference] })
      }
      const check = async (left) => {
        for (const { reference, handoff, page, file, line } of left) {
          expect((await readHandoff(site, reference)).handoff).toEqual(handoff)
          const links = (path) =>
            [...site.read(path).matchAll(/href="(\.\.[^"]+)"/g)].map(([, href]) => resolve(dirname(path), href))
          const allowed = left.filter((other) => line.includes(other.reference) || other.handoff.previous === reference)
          for (const link of links(page)) expect(allowed.map((other) => other.page)).toContain(link)
          for (const other of allowed.filter((one) => one.handoff.previous === reference))
            expect(links(page)).toContain(other.page)
          // Each word is in this file, or in the one that it sends the reader to.
          const textFrom = (path) =>
            site.read(path).replace(/The rest is in (\S+)\.\n/, (_, name) => textFrom(`${dirname(path)}/${name}`))
          for (const { text } of handoff.ledger.words) expect(textFrom(file)).toContain(text)
        }
      }
      await check(run)
      await start(site, 50.5 - (cut % run.length))
      await check(run.slice(cut % run.length))
      expect(run.filter(({ page }) => existsSync(page))).toHaveLength(run.length - (cut % run.length))
    }),
    { numRuns: 15 },
  )
}, 60_000)
