import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { pointerFile, privateFolder, projectFolder } from '../../../src/handoff/locations.ts'
import { linksFolder } from '../../../src/viewer/links.ts'
import { deleteHandoffs, handoffsBefore } from '../../../src/viewer/prune.ts'
import { storedHandoffs } from '../../../src/viewer/stored.ts'
import { writePage } from '../../../src/viewer/write-page.ts'
import { recordOf, store, temporarySite } from '../../harness/stored-handoffs.ts'

const OLD = 'handoff-20200101T000000Z'
const NEW = 'handoff-20260101T000000Z'
const filesOf = (id) => [`${id}.html`, `${id}.json`, `${id}.ledger.json`, `${id}.md`]

const prune = async (site) => deleteHandoffs(site, await handoffsBefore(site, Date.parse('2025-01-01')))

test('every file of an old handoff goes, with its pointers and links, and nothing else', async () => {
  const site = temporarySite()
  for (const [name, id] of [
    ['old', OLD],
    ['new', NEW],
  ]) {
    const pointer = JSON.stringify({ format: 1, record: store(site, id).path })
    site.write(pointerFile(site.configFolder, `${name}-session`), pointer)
    site.write(`${linksFolder(site.configFolder)}/${name}-token.json`, pointer)
  }
  const others = [
    '.gitignore',
    'notes.md',
    `${OLD}.md.bak`,
    `${OLD}.json`,
    `${OLD} copy.md`,
    'handoff-20209999T000000Z.md',
  ]
  for (const name of others) site.write(`${projectFolder(site.root)}/${name}`, 'mine')
  await prune(site)
  expect(site.names()).toEqual([...filesOf(NEW), 'new-session.json', 'new-token.json', ...others].sort())
})

test('so does the unmasked message that a process left when it died before its clear', async () => {
  const site = temporarySite()
  for (const id of [OLD, NEW]) site.write(`${privateFolder(site.configFolder, site.root)}/${id}.pending.json`, '{}')
  await prune(site)
  expect(site.names()).toEqual([`${NEW}.pending.json`])
})

test("another project's handoff of the same second keeps its files and its pointer", async () => {
  const site = temporarySite()
  store(site, OLD)
  const { path } = store({ ...site, root: `${site.top}/other` }, OLD)
  site.write(pointerFile(site.configFolder, 'other'), JSON.stringify({ format: 1, record: path }))
  await prune(site)
  expect(site.names()).toEqual([...filesOf(OLD), 'other.json'])
})

test('paths inside a record or a pointer delete nothing', async () => {
  const site = temporarySite()
  const outside = `${site.top}/outside`
  for (const name of [`${OLD}.md`, `${OLD}.json`, 'handoff.md']) site.write(`${outside}/${name}`, 'mine')
  const record = recordOf(OLD, { folder: outside, changeFile: `${outside}/handoff.md` })
  site.write(`${privateFolder(site.configFolder, site.root)}/${OLD}.json`, JSON.stringify(record))
  site.write(pointerFile(site.configFolder, 'session'), JSON.stringify({ format: 1, record: `${outside}/${OLD}.json` }))
  await prune(site)
  expect(site.names()).toEqual([`${OLD}.json`, `${OLD}.md`, 'handoff.md', 'session.json'])
  expect(await storedHandoffs(site)).toEqual([])
})

test.each(['.carryover', '.carryover/handoff', `.carryover/handoff/${OLD}.md`])(
  'a link at %s is not followed',
  async (name) => {
    const site = temporarySite()
    const file = `${site.top}/outside/.carryover/handoff/${OLD}.md`
    site.write(file, 'mine')
    mkdirSync(dirname(`${site.root}/${name}`), { recursive: true })
    symlinkSync(`${site.top}/outside/${name}`, `${site.root}/${name}`)
    expect(await storedHandoffs(site)).toEqual([])
    await prune(site)
    expect(readFileSync(file, 'utf8')).toBe('mine')
  },
)

test('handoffs in private storage go too, and those of a project that was moved', async () => {
  const site = temporarySite()
  store(site, OLD, { folder: privateFolder(site.configFolder, site.root) })
  site.write(`${projectFolder(site.root)}/${OLD}-2.md`, 'no record')
  await prune(site)
  expect(site.names()).toEqual([])
})

test('the pages that are left no longer link to one that went', async () => {
  const site = temporarySite()
  const run = [store(site, OLD).record, store(site, NEW, { earlier: [OLD] }).record]
  const page = await writePage(site.disk, projectFolder(site.root), { id: NEW, markdown: 'Text' }, run)
  expect(readFileSync(page, 'utf8')).toContain(`href="${OLD}.html"`)
  await prune(site)
  expect(readFileSync(page, 'utf8')).not.toContain(OLD)
})

test('handoffs of one second are in the order in which they were made', async () => {
  const site = temporarySite()
  const ids = [OLD, `${OLD}-2`, `${OLD}-9`, `${OLD}-10`, NEW]
  for (const id of ids) store(site, id)
  expect((await storedHandoffs(site)).map(({ id }) => id)).toEqual(ids)
})
