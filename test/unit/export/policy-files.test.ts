import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { build } from 'plist'
import { expect, onTestFinished, test } from 'vitest'
import { joined } from '../../../src/export/existing/policy.ts'
import { readPolicyFiles } from '../../../src/export/existing/read.ts'

const deny = (...rules) => JSON.stringify({ permissions: { deny: rules }, model: rules[0] })

const FOLDER = {
  'etc/managed-settings.json': deny('Main'),
  'etc/managed-mcp.json': '{}',
  'etc/settings.json': deny('Stray'),
  'etc/managed-settings.d/9-late.json': deny('Late'),
  'etc/managed-settings.d/10-early.json': deny('Early'),
  'etc/managed-settings.d/20-blank.json': '\n',
  'etc/managed-settings.d/30-upper.JSON': deny('Upper'),
  'etc/managed-settings.d/40-folder.json/inside.json': deny('Inside'),
}

async function read(files, ...paths) {
  const top = mkdtempSync(join(tmpdir(), 'carryover-'))
  onTestFinished(() => rmSync(top, { recursive: true }))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true })
    writeFileSync(join(top, name), text)
  }
  const found = await readPolicyFiles(paths.map((path) => join(top, path)))
  return { ...found, settings: joined(found.layers).settings, unread: found.unread.map((path) => relative(top, path)) }
}

test.each([[['etc']], [['etc/managed-settings.json']], [['etc', 'etc/managed-settings.d/10-early.json', 'etc/']]])(
  '%j is the main file and each drop-in once, in the order of Claude Code',
  async (paths) => {
    const { settings, broken } = await read(FOLDER, ...paths)
    expect(broken).toEqual([])
    expect(settings).toEqual({ permissions: { deny: ['Main', 'Early', 'Late'] }, model: 'Late' })
  },
)

test('the files of a folder that Claude Code never reads are named', async () => {
  expect((await read(FOLDER, 'etc')).unread).toEqual([
    'etc/settings.json',
    'etc/managed-settings.d/30-upper.JSON',
    'etc/managed-settings.d/40-folder.json',
  ])
})

test('files of different kinds join in the order given', async () => {
  const files = {
    a: build({ ...JSON.parse(deny('A')), since: new Date(0) }),
    b: deny('B'),
    c: build({ since: new Date(1000) }),
  }
  expect((await read(files, 'a', 'b', 'c')).settings).toEqual({
    permissions: { deny: ['A', 'B'] },
    model: 'B',
    since: new Date(1000),
  })
})

test('every file that cannot be read is named, with its line', async () => {
  const files = { ...FOLDER, 'etc/managed-settings.d/50.json': '{\n"a": 1,\n}', 'none/notes.txt': '' }
  const { broken, layers } = await read(files, 'etc', 'absent', 'none')
  expect(layers).toHaveLength(4)
  expect(broken).toMatchObject([
    { line: 2, cause: expect.stringContaining('50.json has a trailing comma') },
    { cause: expect.stringContaining('there is no such file') },
    { cause: expect.stringContaining('a folder with neither') },
  ])
})

test.each([
  { permissions: null, model: null },
  { permissions: { deny: null } },
  { permissions: { deny: 'Bash' } },
  { permissions: [] },
])('a later %j takes nothing away', async (nulls) => {
  const files = { a: deny('A'), b: JSON.stringify(nulls), c: deny('C') }
  expect((await read(files, 'a', 'b')).settings).toEqual(JSON.parse(deny('A')))
  expect((await read(files, 'a', 'b', 'c')).settings.permissions.deny).toEqual(['A', 'C'])
})

test('a profile or .reg file in a folder is named as unread, unless it is a path of its own', async () => {
  const files = { 'p/managed-settings.json': '{}', 'p/a.plist': build({}), 'p/b.reg': 'broken', 'p/README.md': '' }
  expect((await read(files, 'p')).unread).toEqual(['p/a.plist', 'p/b.reg'])
  expect((await read(files, 'p', 'p/a.plist')).unread).toEqual(['p/b.reg'])
})
