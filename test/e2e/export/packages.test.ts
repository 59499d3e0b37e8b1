import { chmodSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packageVersion } from '../../../src/export/render/native-build.ts'
import { VERSION } from '../../../src/product/identity.ts'
import spec from '../../../templates/export/rpm/carryover.spec?raw'
import {
  AWKWARD,
  asRoot,
  DROP_IN,
  expectClientWorks,
  expectInstalled,
  expectPolicyOnlyWithPlugin,
  expectRootOwnedAndReadable,
  exportTo,
  FOLDER,
  PLUGIN,
  pinnedIn,
  snapshot,
  withoutSharedFolders,
} from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine, until } from '../../harness/index.ts'
import { atVersion, BUILT_PLUGIN, OTHER_PLUGIN, putExport } from '../../harness/rollouts.ts'
import { NEWER_ONES, PLUGIN_VERSIONS } from '../../harness/versions.ts'
import { oddlyDeclaring, onlyListing } from './policies.ts'

/** Lua that prints a table like `NEWER_ONES`, of the versions as that function spells them. */
const luaOrder = (versions, spell) => `local all = { "${versions.join('", "')}" }
  for _, ours in ipairs(all) do
    for _, one in ipairs(all) do io.write(rpm.vercmp(${spell}(one), ${spell}(ours)) > 0 and 1 or 0) end
    io.write(string.char(10))
  end`

const MANAGERS = [
  {
    format: 'deb',
    builder: 'dpkg-deb',
    file: (revision) => `carryover_${VERSION}-${revision}_all.deb`,
    install: 'dpkg -i',
    upgrade: 'dpkg -i',
    again: 'dpkg -i',
    downgrade: 'CARRYOVER_ALLOW_DOWNGRADE=1 dpkg -i',
    remove: 'dpkg --purge carryover',
    owner: 'dpkg -S',
    verify: 'dpkg --verify carryover',
    order: (all) => `for ours in ${all.join(' ')}; do
      for one in ${all.join(' ')}; do dpkg --compare-versions $one-1 le $ours-1; printf $?; done; echo
    done`,
  },
  {
    format: 'rpm',
    builder: 'rpmbuild',
    file: (revision) => `carryover-${VERSION}-${revision}.noarch.rpm`,
    install: 'rpm -i',
    upgrade: 'rpm -U',
    again: 'rpm -U --replacepkgs',
    downgrade: 'rpm -U --oldpackage',
    remove: 'rpm -e carryover',
    owner: 'rpm -qf',
    verify: 'rpm -V carryover',
    order: (all) => `rpm --eval '%{lua: ${luaOrder(all, 'tostring')}}' | sed '$d'`,
  },
]

async function newHost() {
  const box = await newMachine()
  box.write('/var/lib/dpkg/status', '')
  for (const name of ['lib/dpkg/updates', 'lib/dpkg/info', 'log', 'tmp']) box.mkdir(`/var/${name}`)
  return box
}

for (const { format, builder, file, install, upgrade, again, downgrade, remove, owner, verify, order } of MANAGERS) {
  inSandbox(`the exported ${format}`, () => {
    test('gives an ordinary user the handoff, owns its files, and leaves the folder as it was', async () => {
      const box = await newHost()
      box.write(`${FOLDER}/managed-settings.d/10-site.json`, { permissions: { deny: ['WebFetch'] } })
      const before = snapshot(box)
      await exportTo(box, 'out', format)

      expect((await asRoot(box, `${install} out/${file(1)}`)).code).toBe(0)
      expectRootOwnedAndReadable(box)
      expect(await handsOff(box)).toBe(true)
      expect(await asRoot(box, verify)).toMatchObject({ code: 0, stdout: '' })
      for (const path of [DROP_IN, PLUGIN]) {
        expect((await asRoot(box, `${owner} ${FOLDER}/${path}`)).stdout).toMatch(/^carryover[:-].*\n$/)
      }
      expect((await asRoot(box, 'sh out/check.sh')).code).toBe(0)
      expect(JSON.parse((await box.carryover(['doctor', '--json'])).stdout).ok).toBe(true)

      box.write(`${FOLDER}/${PLUGIN}/.claude-plugin/types/left-by-the-client.d.ts`, '')
      expect((await asRoot(box, remove)).code).toBe(0)
      expect(withoutSharedFolders(snapshot(box))).toEqual(withoutSharedFolders(before))
    })

    test("carries another team's plugin beside ours, refuses a downgrade unless told to, and removes it alone", async () => {
      const box = await newHost()
      const newer = atVersion(OTHER_PLUGIN, '1.10.0', { 'skills/new/SKILL.md': '' })
      await putExport(box, 'ours', format)
      await putExport(box, 'older', format, { plugin: OTHER_PLUGIN })
      await putExport(box, 'newer', format, { plugin: newer })
      box.write(`${FOLDER}/managed-settings.json`, onlyListing(`${FOLDER}/${PLUGIN}-audit`))
      await asRoot(box, `${install} ours/*.${format}`)
      const before = snapshot(box)
      expect((await asRoot(box, `${install} older/*.${format} && ${upgrade} newer/*.${format}`)).code).toBe(0)
      expect(await asRoot(box, `${upgrade} older/*.${format}`)).toMatchObject({
        code: format === 'deb' ? 1 : 2,
        stderr: expect.stringMatching(/would be a downgrade|which is newer/),
      })
      expectInstalled(box, newer)
      expect((await asRoot(box, `${downgrade} older/*.${format} && sh older/check.sh`)).code).toBe(0)
      expectInstalled(box, OTHER_PLUGIN)
      expect((await asRoot(box, `${remove}-audit`)).code).toBe(0)
      expect(snapshot(box)).toEqual(before)

      box.write(`${FOLDER}/managed-settings.json`, oddlyDeclaring(`${FOLDER}/${PLUGIN}-audit`))
      expect((await asRoot(box, `${install} older/*.${format} && ${remove}-audit`)).stdout).toContain('names them')
    })

    test('replaces a newer version that a script installed only when told to', async () => {
      const box = await newHost()
      const newer = atVersion(OTHER_PLUGIN, '2', { 'skills/new/SKILL.md': '' })
      await putExport(box, 'older', format, { plugin: OTHER_PLUGIN })
      await putExport(box, 'newer', 'script', { plugin: newer })
      expect((await box.sh(order(PLUGIN_VERSIONS.map(packageVersion)))).stdout).toBe(NEWER_ONES)
      if (format === 'rpm') {
        const [comparable] = /local function comparable.*?\n {2}end/s.exec(spec)
        box.write('order.lua', `${comparable.replaceAll('%%', '%')}\n${luaOrder(PLUGIN_VERSIONS, 'comparable')}`)
        expect((await box.sh(`rpm --eval '%{lua: dofile("order.lua")}'`)).stdout).toBe(`${NEWER_ONES}\n`)
      }
      await asRoot(box, 'sh newer/install.sh')
      const refusal = { code: 1, stderr: expect.stringContaining('would be a downgrade') }
      expect(await asRoot(box, `${install} older/*.${format}`)).toMatchObject(refusal)
      expectInstalled(box, newer)
      const told = await asRoot(box, `CARRYOVER_ALLOW_DOWNGRADE=1 ${install} older/*.${format}`)
      expect(told).toMatchObject({ code: 0, stdout: expect.stringContaining('Downgrading audit from 2') })
      expect(box.exists(`${FOLDER}/marketplaces/carryover-audit/skills`)).toBe(false)
      expectInstalled(box, OTHER_PLUGIN)
    })

    test('upgrades to a higher revision, and leaves no file behind', async () => {
      const box = await newHost()
      await exportTo(box, 'out', format, '--option', 'keepDays=7')
      await exportTo(box, 'out', format, '--revision', '2', '--option', `briefTemplate=${AWKWARD}`)
      expect((await asRoot(box, `${install} out/${file(1)} && ${upgrade} out/${file(2)}`)).code).toBe(0)
      expect(pinnedIn(box.read(`${FOLDER}/${DROP_IN}`))).toEqual({ briefTemplate: AWKWARD })
      expect((await asRoot(box, 'sh out/check.sh')).code).toBe(0)
      await asRoot(box, remove)
      expect(withoutSharedFolders(snapshot(box))).toEqual({})
    })

    test('loses nothing where files and folders change places, a folder is a link, or the upgrade fails', async () => {
      const box = await newHost()
      const plugin = `${FOLDER}/${PLUGIN}-audit`
      const older = atVersion(OTHER_PLUGIN, '1.0.0', { x: '', 'y/z': '' })
      const newer = atVersion(OTHER_PLUGIN, '1.1.0', { 'x/z': '', y: '' })
      await putExport(box, 'script', 'script', { plugin: older })
      await putExport(box, 'older', format, { plugin: older })
      await putExport(box, 'newer', format, { plugin: newer })
      for (const [start, obstacle] of [
        ['sh script/install.sh', `${plugin}/y`],
        [`${install} older/*.${format}`, `${plugin}/y`],
        [`mkdir -p /var/whole ${FOLDER}/marketplaces && ln -s /var/whole ${plugin}`, plugin],
        [`mkdir -p /var/part ${plugin} && ln -s /var/part ${plugin}/x`, `${plugin}/x`],
      ]) {
        expect((await asRoot(box, `umask 022 && ${start}`)).code).toBe(0)
        if (format === 'rpm') {
          const before = snapshot(box)
          const { code, stderr } = await asRoot(box, `${upgrade} newer/*.rpm`)
          expect(code).not.toBe(0)
          expect(stderr).toMatch(new RegExp(`${obstacle} is a .* Remove it, then install again`))
          expect(snapshot(box)).toEqual(before)
          await asRoot(box, `rm -r ${obstacle}`)
        }
        expect((await asRoot(box, `${upgrade} newer/*.${format} && sh newer/check.sh`)).code).toBe(0)
        expect(readdirSync(box.path(`${FOLDER}/marketplaces`))).toEqual(['carryover-audit'])
        await asRoot(box, `${remove}-audit`)
      }
      if (format === 'rpm') return
      await asRoot(box, `${install} older/*.deb && chmod 700 ${plugin}/y && head -c -2000 newer/*.deb >/var/cut.deb`)
      const before = snapshot(box, `${FOLDER}/marketplaces`)
      expect(await asRoot(box, `${upgrade} /var/cut.deb`)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('Unpacking'),
      })
      expect(snapshot(box, `${FOLDER}/marketplaces`)).toEqual(before)
    })

    test('fails where the drop-in cannot be written, and installs once it can', async () => {
      const box = await newHost()
      await putExport(box, 'out', format)
      const dropIns = `${FOLDER}/managed-settings.d`
      box.mkdir(dropIns)
      const full = ['--size', '4096', '--perms', '755', '--tmpfs', dropIns]
      for (const bwrap of [full, ['--ro-bind', box.path(dropIns), dropIns]]) {
        const { code } = await asRoot(box, `cat /dev/zero >${dropIns}/filler; ${install} out/${file(1)}`, bwrap)
        expect(code).toBe(1)
        expect(box.exists(`${FOLDER}/${PLUGIN}/hooks/register.js`)).toBe(false)
      }
      expect((await asRoot(box, `${install} out/${file(1)} && sh out/check.sh`)).code).toBe(0)
    })

    test('keeps the mode of a managed folder that exists', async () => {
      const box = await newHost()
      await putExport(box, 'out', format)
      box.mkdir(FOLDER)
      chmodSync(box.path(FOLDER), 0o750)
      await asRoot(box, `${install} out/${file(1)}`)
      expect(snapshot(box)['.']).toBe('0:0 750 folder')
    })

    test('takes over from setup, is left to the package manager, and leaves the files that setup named', async () => {
      const box = await newHost()
      await putExport(box, 'out', format, { plugin: BUILT_PLUGIN })
      await putExport(box, 'scripts', 'script')
      await asRoot(box, 'carryover setup --scope managed --target file --yes')
      chmodSync(box.path(`${FOLDER}/${PLUGIN}/hooks`), 0o777)
      expect((await asRoot(box, `${install} out/${file(1)} && sh out/check.sh`)).code).toBe(0)
      const before = snapshot(box)
      for (const line of ['sh scripts/install.sh', 'sh scripts/uninstall.sh', 'carryover uninstall --yes']) {
        const { code, stdout, stderr } = await asRoot(box, line)
        expect(code).not.toBe(0)
        expect(stdout + stderr).toContain(remove)
      }
      expect(snapshot(box)).toEqual(before)

      const stay = expect.stringContaining('managed-settings.json names them')
      expect(await asRoot(box, remove)).toMatchObject({ code: 0, stdout: stay })
      const { [DROP_IN]: _dropIn, ...rest } = withoutSharedFolders(before)
      expect(withoutSharedFolders(snapshot(box))).toEqual({ ...rest, [`${PLUGIN}/.installed-by`]: expect.any(String) })
      expect(JSON.parse((await box.carryover(['doctor', '--json'])).stdout).ok).toBe(true)
      expect((await asRoot(box, 'carryover uninstall --yes')).code).toBe(0)
      expect(withoutSharedFolders(snapshot(box))).toEqual({})
    })

    test('killed at any rename, never has the policy before the plugin, and a second run finishes', async () => {
      const box = await newHost()
      await putExport(box, 'out', format, { plugin: BUILT_PLUGIN })
      cpSync(box.path('/var'), box.path('/tmp/var'), { recursive: true })
      const traced = 'strace -o /tmp/renames -e signal=none -e trace=/^rename'
      await asRoot(box, `${traced} ${install} out/${file(1)}`)
      // Those of our files, and the next, which comes before the package's script.
      const lines = box.read('/tmp/renames').match(/^rename.*/gm)
      const isOurs = (line = '/var/') => !line.includes('/var/')
      // strace counts each system call by itself.
      const calls = lines.map((line) => line.split('(')[0])
      const steps = calls
        .map(
          (call, index) => `${call}:signal=KILL:when=${calls.slice(0, index + 1).filter((one) => one === call).length}`,
        )
        .filter((_, index) => isOurs(lines[index]) || isOurs(lines[index - 1]))
      expect(steps.length).toBeGreaterThan(5)
      const policies = new Set()
      for (const step of steps) {
        for (const folder of [FOLDER, '/var', '/root/.rpmdb'])
          rmSync(box.path(folder), { recursive: true, force: true })
        cpSync(box.path('/tmp/var'), box.path('/var'), { recursive: true })
        const killed = await asRoot(box, `${traced} -e inject=${step} ${install} out/${file(1)}`)
        expect(killed.code).toBe(137)
        expectPolicyOnlyWithPlugin(box)
        // Claude Code reads only the drop-ins, and the plugin that one names, which is whole.
        const policy = JSON.stringify(snapshot(box, `${FOLDER}/managed-settings.d`))
        if (!policies.has(policy)) await expectClientWorks(box)
        policies.add(policy)
        expect((await asRoot(box, `${again} out/${file(1)} && sh out/check.sh`)).code).toBe(0)
      }
    })

    test('has the same bytes whoever builds it, wherever and with whatever umask', async () => {
      const box = await newHost()
      await exportTo(box, 'out', format)
      box.mkdir('/var/other place')
      const second = () => Math.floor(Date.now() / 1000)
      const built = second()
      await until(() => second() > built)
      await asRoot(box, `TZ=Asia/Tokyo TMPDIR='/var/other place' carryover export ${format} --out /var/out`)
      expect(readFileSync(box.path(`/var/out/${file(1)}`))).toEqual(readFileSync(box.path(`out/${file(1)}`)))
    })

    test('names the tool where it is missing, and writes nothing', async () => {
      const box = await newHost()
      const outcome = await box.carryover(['export', format, '--out', 'out'], { env: { PATH: '/opt/bin:/bench/bin' } })
      expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining(`${builder} is not installed`) })
      expect([...box.list('/project'), ...box.list('/tmp')]).toEqual([])
    })
  }, ['root', builder, 'strace'])
}
