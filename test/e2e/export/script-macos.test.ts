// A Linux machine that answers as a Mac does: its own `uname`, a `plutil` made of Python's plistlib, and a /Library.
import { realpathSync } from 'node:fs'
import { expect, test } from 'vitest'
import { asRoot, DROP_IN, exportTo, PLUGIN } from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'

const FOLDER = '/Library/Application Support/ClaudeCode'
const PROFILE = '/Library/Managed Preferences/dev/com.anthropic.claudecode.plist'

const PLUTIL = `#!/usr/bin/python3
import plistlib, sys
sys.stdout.buffer.write(plistlib.dumps(plistlib.load(open(sys.argv[-1], 'rb'))))
`

async function newMac() {
  const box = await newMachine()
  box.mkdir('/Library/Application Support')
  box.write('/var/mac/uname', '#!/bin/sh\necho Darwin\n', 0o755)
  box.write('/var/mac/sbin/plutil', PLUTIL, 0o755)
  const standIns = [
    ...['--ro-bind', box.path('/var/mac/uname'), realpathSync('/bin/uname')],
    ...['--ro-bind', box.path('/var/mac/sbin'), '/usr/sbin'],
  ]
  return { box, run: (line) => asRoot(box, line, standIns) }
}

function installProfile(box, keys) {
  box.write('/var/keys.json', keys)
  box.mkdir('/Library/Managed Preferences/dev')
  const code = `import json, plistlib; plistlib.dump(json.load(open('/var/keys.json')), open('${PROFILE}', 'wb'), fmt=plistlib.FMT_BINARY)`
  return box.run(['python3', '-c', code], { as: 'root' })
}

inSandbox('the exported sh scripts on a stand-in for macOS', () => {
  test("use the Mac's folder, and report a profile that hides the drop-in", async () => {
    const { box, run } = await newMac()
    await exportTo(box, 'out', 'script')
    expect(await run('sh out/install.sh')).toMatchObject({ code: 0, stderr: '' })
    const { extraKnownMarketplaces } = JSON.parse(box.read(`${FOLDER}/${DROP_IN}`))
    expect(extraKnownMarketplaces.carryover.source.path).toBe(`${FOLDER}/${PLUGIN}`)

    for (const harmless of [
      { PayloadUUID: 'A' },
      { Settings: '{}' },
      { managedSourcesBehavior: 'merge', model: 'x' },
    ]) {
      await installProfile(box, harmless)
      expect((await run('sh out/check.sh')).code).toBe(0)
    }
    for (const hiding of [{ PayloadUUID: 'A', model: 'opus' }, { Settings: '{"model": "opus"}' }]) {
      await installProfile(box, hiding)
      expect((await run('sh out/check.sh')).stdout).toBe(`not compliant: the profile ${PROFILE} hides the drop-in\n`)
    }
    box.write(PROFILE, 'damaged')
    expect((await run('sh out/check.sh')).stdout).toContain('cannot be read')

    expect((await run('sh out/uninstall.sh')).code).toBe(0)
    expect(box.list('/Library/Application Support')).toEqual([])
  })

  test("as a profile's companion, put the plugin where the profile says and write no policy", async () => {
    const { box, run } = await newMac()
    await exportTo(box, 'out', 'plist', '--no-existing-policy')
    expect((await run('sh out/install.sh')).code).toBe(0)
    box.write(PROFILE, box.read('out/com.anthropic.claudecode.plist'))
    expect(box.read(PROFILE)).toContain(`<string>${FOLDER}/${PLUGIN}</string>`)
    expect(box.exists(`${FOLDER}/${PLUGIN}/hooks/register.js`)).toBe(true)
    expect(box.exists(`${FOLDER}/managed-settings.d`)).toBe(false)
    expect((await run('sh out/check.sh')).code).toBe(0)
  })
}, ['root', 'python3'])
