import { chmodSync, chownSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { VERSION } from '../../../src/product/identity.ts'
import versionFunctions from '../../../templates/export/sh/version.sh?raw'
import {
  AWKWARD,
  asRoot,
  DROP_IN,
  expectInstalled,
  expectRootOwnedAndReadable,
  exportTo,
  FOLDER,
  PLUGIN,
  pinnedIn,
  snapshot,
  withoutSharedFolders,
} from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { atVersion, BUILT_PLUGIN, OTHER_PLUGIN, putExport, TINY_PLUGIN } from '../../harness/rollouts.ts'
import { NEWER_ONES, PLUGIN_VERSIONS } from '../../harness/versions.ts'
import { oddlyDeclaring, onlyListing } from './policies.ts'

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
      expect(await asRoot(box, '/var/out/check.sh')).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/^unconfirmed:/),
      })
      expect(await handsOff(box)).toBe(true)
      expect(await asRoot(box, '/var/out/check.sh')).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(
          `^compliant: Carryover ${VERSION} .*, Claude Code ${client}, last start 2.*, last handoff 2`,
        ),
      })

      expect(await asRoot(box, '/var/out/uninstall.sh')).toMatchObject({ code: 0, stderr: '' })
      expect(withoutSharedFolders(snapshot(box))).toEqual(withoutSharedFolders(before))
    },
  )

  test('can be run again, and leave only the shared folders, empty', async () => {
    const box = await installed()
    const once = snapshot(box)
    expect((await asRoot(box, 'bash --posix out/install.sh && bash --posix out/check.sh')).code).toBe(0)
    expect(snapshot(box)).toEqual(once)
    expect((await asRoot(box, 'sh out/uninstall.sh && sh out/uninstall.sh')).code).toBe(0)
    expect(box.list(FOLDER)).toEqual(['managed-settings.d', 'marketplaces'])
  })

  test('refuse a downgrade unless told to, and then say so', async () => {
    const box = await newMachine()
    const [older, newer] = ['0.9.0', '0.10.0'].map((version) => atVersion(TINY_PLUGIN, version))
    const all = PLUGIN_VERSIONS.join(' ')
    const order = await box.sh(`${versionFunctions.replace('{{version}}', '$ours')}
      for ours in ${all}; do for one in ${all}; do is_newer $one && printf 1 || printf 0; done; echo; done
      ours=0; is_newer none || is_newer unknown`)
    expect(order).toMatchObject({ code: 1, stdout: NEWER_ONES })
    await putExport(box, 'older', 'script', { plugin: older })
    await putExport(box, 'told', 'script', { plugin: older, allowsDowngrade: true })
    await putExport(box, 'newer', 'script', { plugin: newer })
    expect(await asRoot(box, 'sh older/install.sh && sh newer/install.sh && sh older/install.sh')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Carryover 0.10.0 is installed, so 0.9.0 would be a downgrade'),
    })
    expectInstalled(box, newer)
    expect((await asRoot(box, 'sh older/check.sh')).stdout).toMatch(/^not compliant: Carryover 0.10.0 .* newer version/)
    for (const told of ['CARRYOVER_ALLOW_DOWNGRADE=1 sh older', 'sh told']) {
      const { stdout } = await asRoot(box, `sh newer/install.sh && ${told}/install.sh`)
      expect(stdout).toContain('Downgrading Carryover from 0.10.0 to 0.9.0.')
      expectInstalled(box, older)
    }
  })

  test("carry another team's plugin beside ours, drop what its new version lacks, and remove it alone", async () => {
    const box = await installed()
    const before = snapshot(box)
    await putExport(box, 'old', 'script', { plugin: atVersion(OTHER_PLUGIN, '1.1.0', { 'skills/old/SKILL.md': '' }) })
    await putExport(box, 'new', 'script', { plugin: OTHER_PLUGIN })
    expect(await asRoot(box, 'sh old/install.sh && sh new/install.sh')).toMatchObject({ code: 0, stderr: '' })
    expectInstalled(box, OTHER_PLUGIN)
    expect((await asRoot(box, 'sh new/check.sh; sh old/check.sh')).stdout.split('\n')).toEqual([
      'unconfirmed: audit 1.2.0-rc.1 (expected 1.2.0-rc.1); its files are right, and this check cannot tell whether Claude Code loads it',
      'not compliant: audit 1.2.0-rc.1 (expected 1.1.0); a newer version is installed',
      '',
    ])
    expect((await asRoot(box, 'sh new/uninstall.sh')).code).toBe(0)
    expect(snapshot(box)).toEqual(before)
  })

  test('pin options as they were typed, and an upgrade replaces them', async () => {
    const box = await installed('--option', `briefTemplate=${AWKWARD}`, '--option', 'writeAhead=false')
    expect(pinnedIn(box.read(`${FOLDER}/${DROP_IN}`))).toEqual({ briefTemplate: AWKWARD, writeAhead: false })
    await exportTo(box, 'out', 'script', '--option', 'keepDays=7')
    expect((await check(box)).stdout).toMatch(new RegExp(`^not compliant: .*; ${FOLDER}/${DROP_IN} differs\n$`))
    await asRoot(box, 'sh out/install.sh')
    expect(pinnedIn(box.read(`${FOLDER}/${DROP_IN}`))).toEqual({ keepDays: 7 })
  })

  test('upgrade an earlier plugin that Claude Code has already loaded', async () => {
    const box = await newMachine()
    const plugin = atVersion(BUILT_PLUGIN, '0.0.9', { 'hooks/register.js': 'export function register() {}' })
    await putExport(box, 'earlier', 'script', { plugin })
    expect((await asRoot(box, 'sh earlier/install.sh')).code).toBe(0)
    expect(await handsOff(box)).toBe(false)
    await exportTo(box, 'out', 'script')
    expect((await check(box)).stdout).toContain(`not compliant: Carryover 0.0.9 (expected ${VERSION})`)
    expect((await asRoot(box, 'sh out/install.sh')).code).toBe(0)
    expect(await handsOff(box)).toBe(true)
  })

  test('report each kind of damage, and fix it', async () => {
    const box = await installed()
    const sound = snapshot(box)
    const code = `${FOLDER}/${PLUGIN}/hooks/register.js`
    const damages = [
      [() => box.write(code, '// changed'), `${code} differs`],
      [() => rmSync(box.path(code)), `${code} is missing`],
      [() => box.write(`${code}.old`, ''), `${code}.old does not belong`],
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

  test('refuse an ordinary user and a shared folder that users can change, and widen none that they cannot read', async () => {
    const box = await newMachine()
    await putExport(box, 'out', 'script')
    expect(await box.sh('sh out/install.sh')).toMatchObject({ code: 1, stderr: 'carryover: Run this as root.\n' })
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

  test("keep the plugin's files while another managed file declares them, and not for an allowlist", async () => {
    const box = await installed()
    box.write(`${FOLDER}/managed-settings.json`, box.read(`${FOLDER}/${DROP_IN}`))
    expect(await asRoot(box, 'sh out/uninstall.sh')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('managed-settings.json names them'),
    })
    expect(box.exists(`${FOLDER}/${DROP_IN}`)).toBe(false)
    expect(await handsOff(box)).toBe(true)
    box.write(`${FOLDER}/managed-settings.json`, oddlyDeclaring(`${FOLDER}/${PLUGIN}`))
    expect((await asRoot(box, 'sh out/uninstall.sh')).code).toBe(3)
    box.write(`${FOLDER}/managed-settings.json`, onlyListing(`${FOLDER}/${PLUGIN}`))
    expect((await asRoot(box, 'sh out/uninstall.sh')).code).toBe(0)
    expect(box.exists(`${FOLDER}/${PLUGIN}`)).toBe(false)
  })

  test('make an install that doctor and the page\'s own command prove, and "carryover uninstall" removes', async () => {
    const box = await installed()
    await box.sh(/^ {4}claude -p .*/m.exec(box.read('out/README.md'))[0])
    expect(box.read('probe.log')).toMatch(/hooks module carryover@carryover loaded.*tier append/)
    expect(box.read('probe.log')).toMatch(/plugin\.register.*carryover.*admitted/)
    expect(JSON.parse((await box.carryover(['doctor', '--json'])).stdout).ok).toBe(true)
    expect((await box.carryover(['uninstall', '--yes'], { as: 'root' })).code).toBe(0)
    expect(withoutSharedFolders(snapshot(box))).toEqual({})
  })
}, ['root'])
