import { chmodSync, chownSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  AWKWARD,
  asRoot,
  DROP_IN,
  EMPTY_FOLDERS,
  expectRootOwnedAndReadable,
  exportTo,
  FOLDER,
  PLUGIN,
  pinnedIn,
  snapshot,
} from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { BUILT_PLUGIN, rolloutOf } from '../../harness/rollouts.ts'

const POLICY = { permissions: { deny: ['WebFetch'] } }

async function installed(...flags) {
  const box = await newMachine()
  await exportTo(box, 'out', 'script', ...flags)
  expect(await asRoot(box, 'sh out/install.sh')).toMatchObject({ code: 0, stderr: '' })
  return box
}

const check = (box) => asRoot(box, 'sh out/check.sh')

inSandbox('the exported sh scripts', () => {
  test.each(VERSIONS)(
    'give an ordinary user the handoff on %s without Node, and take it away again',
    async (client) => {
      const admin = await newMachine()
      await exportTo(admin, 'out', 'script')
      const box = await newMachine({ client, hasNode: false })
      for (const name of admin.list('out')) box.write(`/var/out/${name}`, admin.read(`out/${name}`), 0o755)
      box.write(`${FOLDER}/managed-settings.json`, POLICY)
      const before = snapshot(box)

      // Jamf passes the mount point, the computer and the user to every script.
      expect(await asRoot(box, '/var/out/install.sh / mac-17 dev')).toMatchObject({ code: 0, stderr: '' })
      expectRootOwnedAndReadable(box)
      expect(await handsOff(box)).toBe(true)
      expect(await asRoot(box, '/var/out/check.sh')).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/^compliant/),
      })

      expect(await asRoot(box, '/var/out/uninstall.sh')).toMatchObject({ code: 0, stderr: '' })
      expect(snapshot(box)).toEqual(before)
    },
  )

  test('leave no managed folder on a machine that had none, and can be run again', async () => {
    const box = await installed()
    const once = snapshot(box)
    expect((await asRoot(box, 'bash --posix out/install.sh')).code).toBe(0)
    expect(snapshot(box)).toEqual(once)
    expect((await asRoot(box, 'sh out/uninstall.sh && sh out/uninstall.sh')).code).toBe(0)
    expect(box.exists(FOLDER)).toBe(false)
  })

  test.each(['sh out/uninstall.sh', 'carryover uninstall --yes'])(
    'leave the folders that were there and empty, when "%s" follows an upgrade and is run twice',
    async (removal) => {
      for (const names of EMPTY_FOLDERS) {
        const box = await newMachine()
        await exportTo(box, 'out', 'script')
        for (const name of names) box.mkdir(`${FOLDER}/${name}`)
        const before = snapshot(box)
        expect((await asRoot(box, 'sh out/install.sh && sh out/install.sh')).code).toBe(0)
        expectRootOwnedAndReadable(box)
        expect(await handsOff(box)).toBe(true)
        expect((await asRoot(box, `${removal} && ${removal}`)).code).toBe(0)
        expect(snapshot(box)).toEqual(before)
      }
    },
  )

  test('pin options as they were typed, and an upgrade replaces them', async () => {
    const box = await installed('--option', `briefTemplate=${AWKWARD}`, '--option', 'writeAhead=false')
    expect(pinnedIn(box.read(`${FOLDER}/${DROP_IN}`))).toEqual({ briefTemplate: AWKWARD, writeAhead: false })
    await exportTo(box, 'out', 'script', '--option', 'keepDays=7')
    expect((await check(box)).stdout).toBe(`not compliant: ${FOLDER}/${DROP_IN} differs\n`)
    await asRoot(box, 'sh out/install.sh')
    expect(pinnedIn(box.read(`${FOLDER}/${DROP_IN}`))).toEqual({ keepDays: 7 })
  })

  test('upgrade an earlier plugin that Claude Code has already loaded', async () => {
    const box = await newMachine()
    const plugin = {
      ...BUILT_PLUGIN,
      files: new Map([...BUILT_PLUGIN.files, ['hooks/register.js', Buffer.from('export function register() {}')]]),
    }
    box.write('earlier.sh', (await rolloutOf('script', { plugin })).bytes('install.sh'))
    expect((await asRoot(box, 'sh earlier.sh')).code).toBe(0)
    expect(await handsOff(box)).toBe(false)
    await exportTo(box, 'out', 'script')
    expect((await asRoot(box, 'sh out/install.sh')).code).toBe(0)
    expect(await handsOff(box)).toBe(true)
  })

  test("can be proved without Node by the page's own command", async () => {
    const box = await installed()
    await box.sh(/^ {4}claude -p .*/m.exec(box.read('out/README.md'))[0])
    expect(box.read('probe.log')).toMatch(/hooks module carryover@carryover loaded.*tier append/)
    expect(box.read('probe.log')).toMatch(/plugin\.register.*carryover.*admitted/)
  })

  test('report each kind of damage, and fix it', async () => {
    const box = await installed()
    const sound = snapshot(box)
    const code = `${FOLDER}/${PLUGIN}/hooks/register.js`
    const damages = [
      [() => box.write(code, '// changed'), `${code} differs`],
      [() => rmSync(box.path(code)), `${code} is missing`],
      [() => chmodSync(box.path(code), 0o600), `${code} has the wrong owner or mode`],
      [() => chownSync(box.path(`${FOLDER}/${PLUGIN}`), 1000, 1000), `${FOLDER}/${PLUGIN} has the wrong owner or mode`],
      [() => chmodSync(box.path(`${FOLDER}/${DROP_IN}`), 0o666), `${DROP_IN} has the wrong owner or mode`],
    ]
    for (const [damage, reason] of damages) {
      damage()
      expect(await check(box)).toMatchObject({ code: 1, stdout: expect.stringContaining(reason) })
      expect((await asRoot(box, 'sh out/install.sh')).code).toBe(0)
      expect(snapshot(box)).toEqual(sound)
    }
  })

  test('say when a server policy hides the drop-in, and only then', async () => {
    const box = await installed()
    const cache = '/home/dev/.claude/remote-settings.json'
    for (const harmless of [{}, '', { env: {} }, { managedSourcesBehavior: 'merge', model: 'opus' }]) {
      box.write(cache, harmless)
      expect((await check(box)).code).toBe(0)
    }
    box.write(cache, { model: 'opus' })
    const reason = `not compliant: server-managed policy (cached in ${cache}) hides the drop-in`
    expect(await check(box)).toMatchObject({ code: 1, stdout: `${reason}\n` })
    expect(await asRoot(box, 'sh out/install.sh')).toMatchObject({ code: 3, stdout: expect.stringContaining(reason) })
    expect(await asRoot(box, 'sh out/jamf-extension-attribute.sh')).toMatchObject({
      code: 0,
      stdout: `<result>${reason}</result>\n`,
    })
  })

  test('say when another managed file turns the plugin off', async () => {
    const box = await installed()
    const later = `${FOLDER}/managed-settings.d/90-site.json`
    const cases = [
      [{ disableAllHooks: true }, 'disableAllHooks'],
      [Buffer.from('\ufeff{\r\n\t"disableAllHooks" : true }', 'utf16le'), 'disableAllHooks'],
      [{ enabledPlugins: { 'carryover@carryover': false } }, 'enabledPlugins'],
      [{ strictKnownMarketplaces: [] }, 'the marketplace allowlist'],
      [{ policyHelper: { path: '/usr/bin/true' } }, 'policyHelper'],
    ]
    for (const [policy, key] of cases) {
      box.write(later, policy)
      expect(await check(box)).toMatchObject({ code: 1, stdout: expect.stringContaining(`${key} in ${later}`) })
    }
    box.write(`${FOLDER}/managed-settings.json`, { disableAllHooks: true })
    box.write(later, {
      disableAllHooks: false,
      allowedMarketplaces: [{ source: 'directory', path: `${FOLDER}/${PLUGIN}` }],
    })
    expect((await check(box)).code).toBe(0)
  })

  test('neither widen a shared folder that users cannot read, nor write into one that they can change', async () => {
    const box = await newMachine()
    await exportTo(box, 'out', 'script')
    box.mkdir(FOLDER)
    chmodSync(box.path(FOLDER), 0o777)
    expect(await asRoot(box, 'sh out/install.sh')).toMatchObject({ code: 1, stderr: expect.stringContaining(FOLDER) })
    expect(box.list(FOLDER)).toEqual([])
    chmodSync(box.path(FOLDER), 0o750)
    expect(await asRoot(box, 'sh out/install.sh')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining(`users cannot read ${FOLDER}`),
    })
  })

  test('refuse an ordinary user', async () => {
    const box = await newMachine()
    await exportTo(box, 'out', 'script')
    expect(await box.sh('sh out/install.sh')).toMatchObject({ code: 1, stderr: 'carryover: Run this as root.\n' })
  })

  test("keep the plugin's files while another managed file names them", async () => {
    const box = await installed()
    box.write(`${FOLDER}/managed-settings.json`, box.read(`${FOLDER}/${DROP_IN}`))
    expect(await asRoot(box, 'sh out/uninstall.sh')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('managed-settings.json names them'),
    })
    expect(box.exists(`${FOLDER}/${DROP_IN}`)).toBe(false)
    expect(await handsOff(box)).toBe(true)
  })

  test('make an install that doctor passes and "carryover uninstall" removes', async () => {
    const box = await installed()
    expect(JSON.parse((await box.carryover(['doctor', '--json'])).stdout).ok).toBe(true)
    expect((await box.carryover(['uninstall', '--yes'], { as: 'root' })).code).toBe(0)
    expect(box.exists(FOLDER)).toBe(false)
  })
}, ['root'])
