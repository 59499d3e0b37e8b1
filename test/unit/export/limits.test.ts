import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { AWKWARD } from '../../harness/fleet.ts'
import { BUILT_PLUGIN, OTHER_PLUGIN, rolloutOf } from '../../harness/rollouts.ts'

test.each([
  ['intune', 'Remediate-Carryover.ps1'],
  ['script', 'install.sh'],
])("%s carries the built plugin within Intune's 200 KB, with a tenth to spare", async (format, name) => {
  expect((await rolloutOf(format, { plugin: BUILT_PLUGIN })).bytes(name).length).toBeLessThan(180_000)
})

test.each(['intune', 'script'])('%s refuses a plugin that would not fit', async (format) => {
  const plugin = { ...BUILT_PLUGIN, files: new Map([['hooks/register.js', randomBytes(150_000)]]) }
  await expect(rolloutOf(format, { plugin })).rejects.toThrow('Intune takes only scripts below 200000')
})

test('the PowerShell is ASCII whatever is named or pinned, since 5.1 reads it in the local code page', async () => {
  const { files, text } = await rolloutOf('intune', { plugin: OTHER_PLUGIN, options: { briefTemplate: AWKWARD } })
  const scripts = files.filter(({ path }) => path.endsWith('.ps1'))
  expect(scripts).toHaveLength(3)
  for (const { path } of scripts) expect(text(path).replaceAll('\r\n', '')).toMatch(/^[ -~]+$/)
})
