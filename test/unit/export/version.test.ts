import { expect, test } from 'vitest'
import { forGit, isNewer, markedLike } from '../../../src/plan/version.ts'
import { atVersion, OTHER_PLUGIN } from '../../harness/rollouts.ts'
import { NEWER_ONES, PLUGIN_VERSIONS } from '../../harness/versions.ts'

test('every form of version has its place in the order', () => {
  const lines = PLUGIN_VERSIONS.map((ours) => `${PLUGIN_VERSIONS.map((theirs) => +isNewer(theirs, ours)).join('')}\n`)
  expect(lines.join('')).toBe(NEWER_ONES)
})

const versionOf = ({ files }) => JSON.parse(Buffer.from(files.get('.claude-plugin/plugin.json')).toString()).version

test('the version in git changes with any file, name or run bit, and doctor expects that manifest', async () => {
  const plugin = atVersion(OTHER_PLUGIN, '1.0.0', { a: '1' })
  const others = [{ a: '2' }, { b: '1' }].map((files) => atVersion(OTHER_PLUGIN, '1.0.0', files))
  const marked = await Promise.all([plugin, ...others, { ...plugin, executables: new Set() }].map(forGit))
  expect(new Set(marked.map(versionOf)).size).toBe(4)
  expect(await forGit(plugin)).toEqual(marked[0])
  expect(markedLike(plugin, versionOf(marked[0])).files).toEqual(marked[0].files)
  expect(markedLike(plugin, '1.0.0')).toBe(plugin)
  expect(versionOf(await forGit(atVersion(plugin, '1.0.0+7')))).toMatch(/^1\.0\.0\+7\.files\.[\da-f]{12}$/)
})
