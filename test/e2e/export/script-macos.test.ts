// A Linux machine that answers as a Mac does: a /Library, and its own `uname`, `stat`, `date` and `dd`.
import { realpathSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { STATUS_FILE } from '../../../src/store/status.ts'
import { asRoot, DROP_IN, PLUGIN, statusNow } from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { putExport } from '../../harness/rollouts.ts'

const FOLDER = '/Library/Application Support/ClaudeCode'
const PROFILE = '/Library/Managed Preferences/zoe/com.anthropic.claudecode.plist'

/** Each takes BSD's flags alone, and passes them on to the GNU program. */
const STAND_INS = {
  uname: 'echo Darwin',
  stat: `case "$1 $2 $3" in
    '-f %z '*) exec /var/gnu/stat -c %s "$3" ;;
    '-L -f %.3Fc') shift 3; exec /var/gnu/stat -L -c %.3Z "$@" ;;
  esac; exit 1`,
  date: 'case "$1 $2" in "+%s ") exec /var/gnu/date +%s ;; "-u -r") exec /var/gnu/date -u -d "@$3" "$4" ;; esac; exit 1',
  dd: 'case $* in *iflag*) exit 1 ;; esac; exec /var/gnu/dd "$@"',
}

async function newMac() {
  const box = await newMachine()
  box.mkdir('/Library/Application Support')
  box.mkdir('/Library/Managed Preferences/zoe')
  box.mkdir('/Users')
  const standIns = Object.entries(STAND_INS).flatMap(([name, body]) => {
    const real = realpathSync(`/bin/${name}`)
    box.write(`/var/mac/${name}`, `#!/bin/sh\n${body}\n`, 0o755)
    return ['--ro-bind', real, `/var/gnu/${name}`, '--ro-bind', box.path(`/var/mac/${name}`), real]
  })
  const run = (line) => asRoot(box, line, standIns)
  const start = () => box.write(`/Users/zoe/.claude/${STATUS_FILE}`, statusNow({ lastHandoff: '1767225600000' }))
  return { box, run, start, check: async () => (await run('sh out/check.sh')).stdout }
}

inSandbox('the exported sh scripts on a stand-in for macOS', () => {
  test("use the Mac's folder, and take a new profile for a change of policy", async () => {
    const { box, run, start, check } = await newMac()
    await putExport(box, 'out', 'script')
    expect(await run('sh out/install.sh')).toMatchObject({ code: 0, stderr: '' })
    const { extraKnownMarketplaces } = JSON.parse(box.read(`${FOLDER}/${DROP_IN}`))
    expect(extraKnownMarketplaces.carryover.source.path).toBe(`${FOLDER}/${PLUGIN}`)
    start()
    expect(await check()).toMatch(/^compliant: .* last handoff 2026-01-01T00:00Z\n$/)
    box.write(PROFILE, 'any profile')
    expect(await check()).toMatch(/^unconfirmed: /)

    expect((await run('sh out/uninstall.sh')).code).toBe(0)
    expect(box.list(FOLDER)).toEqual(['managed-settings.d', 'marketplaces'])
  })

  test("as a profile's companion, write no policy, and are compliant only while the profile works", async () => {
    const { box, run, start, check } = await newMac()
    await putExport(box, 'out', 'plist')
    expect((await run('sh out/install.sh')).code).toBe(0)
    expect(box.exists(`${FOLDER}/${PLUGIN}/hooks/register.js`)).toBe(true)
    expect(box.exists(`${FOLDER}/managed-settings.d`)).toBe(false)
    expect(await check()).toMatch(/^unconfirmed: /)

    box.write(PROFILE, box.read('out/com.anthropic.claudecode.plist'))
    expect(box.read(PROFILE)).toContain(`<string>${FOLDER}/${PLUGIN}</string>`)
    start()
    expect(await check()).toMatch(/^compliant: /)
    rmSync(box.path(PROFILE))
    expect(await check()).toMatch(/^unconfirmed: /)
  })
}, ['root'])
