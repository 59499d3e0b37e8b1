import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { refuseEdited, survey, writeRollout } from '../../../src/export/output.ts'
import { atVersion, OTHER_PLUGIN, rolloutOf, TINY_PLUGIN } from '../../harness/rollouts.ts'

// The end-to-end tests run the real builders. Here a package is its inputs.
vi.mock('../../../src/export/render/native-build.ts', async (original) => ({
  ...(await original()),
  buildNatively: async ({ inputs }) => Buffer.concat(inputs.map(({ bytes }) => bytes)),
}))

let folder: string
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'export-'))
})
afterEach(() => rmSync(folder, { recursive: true }))

const PAUSED = { compaction: 'built-in' }
const BOTH = [TINY_PLUGIN, OTHER_PLUGIN].map((plugin) => ({ plugin, options: {} }))

describe.each(['deb', 'rpm'])('an export over an earlier %s', (format) => {
  async function exported(inputs) {
    const rollout = await rolloutOf(format, inputs)
    const found = await survey(folder, rollout)
    refuseEdited(folder, found)
    await writeRollout(folder, rollout, found)
    return { notes: found.noUpgrade, page: rollout.text('README.md') }
  }
  const advice = (revision) => [expect.stringMatching(`no upgrade. Export with --revision ${revision},`)]

  test('names the revision to give, where the package changed and would be no upgrade', async () => {
    await exported({ revision: 9 })
    expect((await exported({ revision: 9 })).notes).toEqual([])
    expect((await exported({ revision: 9, options: PAUSED })).notes).toEqual(advice(10))
    expect((await exported({ revision: 10 })).notes).toEqual([])
    await expect(exported({ revision: 9 })).rejects.toMatchObject({ fix: advice(11)[0] })
    expect((await exported({ revision: 1 })).notes).toEqual(advice(11))
    expect((await exported({ plugin: atVersion(TINY_PLUGIN, '99.0.0') })).notes).toEqual([])
  })

  test("removes a dropped plugin's subfolder after any number of revisions, but no file of the admin's", async () => {
    for (const revision of [1, 2]) await exported({ plugins: BOTH, revision })
    writeFileSync(join(folder, `carryover/carryover-signed.${format}`), '')
    await exported({ revision: 3 })
    expect(readdirSync(folder)).not.toContain('carryover-audit')
    expect(readdirSync(join(folder, 'carryover'))).toEqual([`carryover-signed.${format}`])
  })

  test('does not offer a revision as the fix for an edited file', async () => {
    await exported()
    writeFileSync(join(folder, 'check.sh'), '')
    await expect(exported({ options: PAUSED })).rejects.toMatchObject({ fix: expect.stringMatching(/^Move it away/) })
  })

  test('follows a package into its subfolder', async () => {
    await exported({ options: PAUSED })
    expect((await exported({ plugins: BOTH })).notes).toEqual(advice(2))
  })

  test("is an upgrade when it follows the page's steps to pause, by flags or by a rollout file", async () => {
    const { page } = await exported({ revision: 4 })
    const [pause] = /## Pause.*?\n## /s.exec(page)
    for (const step of ['--option compaction=built-in', '"compaction": "built-in"', '--revision 5', '"revision": 5']) {
      expect(pause).toContain(step)
    }
    expect((await exported({ revision: 5, options: PAUSED })).notes).toEqual([])
  })
})

test("a marketplace is out of date when a run bit changed or was lost, but not for a umask's or a disk's modes", async () => {
  const rollout = await rolloutOf('server', { plugin: OTHER_PLUGIN })
  await writeRollout(folder, rollout, await survey(folder, rollout))
  for (const { path } of rollout.files) chmodSync(join(folder, path), 0o700)
  expect((await survey(folder, rollout)).changed).toEqual([])
  for (const executables of [[], ['bin/run', 'empty']]) {
    const other = await rolloutOf('server', { plugin: { ...OTHER_PLUGIN, executables: new Set(executables) } })
    expect((await survey(folder, other)).changed).toContain('marketplace/.claude-plugin/plugin.json')
  }
  chmodSync(join(folder, 'marketplace/bin/run'), 0o644)
  expect(await survey(folder, rollout)).toMatchObject({ changed: ['marketplace/bin/run'], edited: [] })
})

test.each([
  ['server', 'marketplace', {}],
  ['server', 'carryover-audit/marketplace', { plugins: BOTH.map((one) => ({ ...one, git: { url: 'file:///a' } })) }],
  ['ansible', 'roles/carryover', {}],
  ['ansible', 'carryover-audit/roles/carryover_audit', { plugins: BOTH }],
])("what is not the %s export's in %s is reported, and stops the next", async (format, whole, inputs) => {
  const rollout = await rolloutOf(format, inputs)
  await writeRollout(folder, rollout, await survey(folder, rollout))
  for (const path of ['notes.md', `${whole}/.DS_Store`]) writeFileSync(join(folder, path), '')
  if (format === 'server') mkdirSync(join(folder, whole, '.git'))
  if (format === 'server') writeFileSync(join(folder, whole, '.git/HEAD'), '')
  mkdirSync(join(folder, whole, 'vars'))
  expect((await survey(folder, rollout)).strays).toEqual([])
  writeFileSync(join(folder, whole, 'vars/main.yml'), '')
  symlinkSync('.', join(folder, whole, 'link'))
  const found = await survey(folder, rollout)
  expect(found.strays).toEqual([`${whole}/link`, `${whole}/vars/main.yml`])
  expect(() => refuseEdited(folder, found)).toThrow(`${whole}/link is no part of the export`)
})

test("a file that the plugin's new version lacks is no stray", async () => {
  const older = await rolloutOf('server', { plugin: atVersion(OTHER_PLUGIN, '1.0.0', { old: '' }) })
  await writeRollout(folder, older, await survey(folder, older))
  const found = await survey(folder, await rolloutOf('server', { plugin: OTHER_PLUGIN }))
  expect(found).toMatchObject({ leftovers: ['marketplace/old'], strays: [] })
})
