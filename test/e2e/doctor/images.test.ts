import { symlinkSync } from 'node:fs'
import { buildBinary } from 'plist'
import { expect, test } from 'vitest'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { copyPlugin, declaring, directory, ENTRIES, MANAGED_PLUGIN, POLICY } from '../../harness/policies.ts'
import { doctor, expectFailure } from './reports.ts'

const FOLDERS = {
  linux: ['/etc/claude-code', MANAGED_PLUGIN],
  wsl: ['/etc/claude-code', MANAGED_PLUGIN],
  macos: ['/Library/Application Support/ClaudeCode', '/Library/Application Support/ClaudeCode/marketplaces/carryover'],
  windows: ['/Program Files/ClaudeCode', 'C:\\Program Files\\ClaudeCode\\marketplaces\\carryover'],
}

// The image lies in the user's home and belongs to them, as a copy made without root does.
async function machineWithImage(platform) {
  const box = await newMachine({ client: 'none' })
  const [folder, path] = FOLDERS[platform]
  copyPlugin(box, `~/image${folder}/marketplaces/carryover`)
  box.write(`~/image${folder}/managed-settings.json`, { ...ENTRIES, ...declaring(directory(path)) })
  return { box, examine: () => doctor(box, ['--root', '/home/dev/image', '--platform', platform]) }
}

inSandbox('doctor on an image', () => {
  test.each([
    ['linux', ['client']],
    ['macos', ['client']],
    ['windows', ['client', 'sources']],
    ['wsl', ['client', 'sources']],
  ])('passes a %s install, and calls unknown what only that machine could tell', async (platform, doubts) => {
    const { box, examine } = await machineWithImage(platform)
    box.write(POLICY, "this machine's own policy is not looked at")
    const report = await examine()
    expect(report).toMatchObject({ ok: true, code: 0, doubts })
    expect([report.by['plugin-files'].status, report.by.probe.status]).toEqual(['pass', 'skip'])
  })

  test("finds the user's binary profile that hides a Mac's files, without naming the user", async () => {
    const { box, examine } = await machineWithImage('macos')
    box.write('~/image/Library/Managed Preferences/dev/com.anthropic.claudecode.plist', buildBinary({ model: 'opus' }))
    expectFailure(await examine(), 'sources', 'hidden by the MDM profile /Library/Managed Preferences/<user>/')
  })

  test('follows an absolute link inside the image', async () => {
    const { box, examine } = await machineWithImage('linux')
    box.write('~/image/var/locks.json', { disableAllHooks: true })
    box.mkdir('~/image/etc/claude-code/managed-settings.d')
    symlinkSync('/var/locks.json', box.path('~/image/etc/claude-code/managed-settings.d/locks.json'))
    expectFailure(await examine(), 'allowed', 'disableAllHooks', 'locks.json')
  })

  test.each([
    [['--platform', 'macos'], 2, 'needs --root'],
    [['--root', '/nowhere'], 1, '/nowhere is not a folder'],
  ])('refuses %j', async (flags, code, words) => {
    const box = await newMachine()
    expect(await box.carryover(['doctor', ...flags])).toMatchObject({ code, stderr: expect.stringContaining(words) })
  })
})
