import { readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { expect, test } from 'vitest'
import { inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { BINARY, ODD_NAME, writeMod, writeToolkit } from '../../harness/plugins.ts'
import { DROP_INS } from '../../harness/policies.ts'
import { doctor, expectFailure, expectHealthy } from '../doctor/reports.ts'
import { carryover, ID, json, MANAGED, managedMachine, POLICY, ROOT, SETTINGS, snapshot } from './machines.ts'

const HOSTILE = `it's "$(touch /tmp/pwned)" \\ é`

inSandbox("another team's plugin", () => {
  test.each(VERSIONS)("on %s a mod's guarded hook is withheld until the sudo command has run", async (client) => {
    const box = await managedMachine(undefined, { client })
    const before = snapshot(box, MANAGED)
    const plugin = ['--plugin', writeMod(box)]
    const setup = await box.carryover(['setup', ...plugin, '--option', `note=${HOSTILE}`, '--yes', '--json'])
    const { route, command } = JSON.parse(setup.stdout)
    expect([setup.code, route]).toEqual([3, 'sudo'])
    expectFailure(await doctor(box, plugin), 'probe', 'user tier', 'withholds the hook on classic.SessionStart.')
    expect(box.exists('/tmp/audit-heard')).toBe(false)

    expect((await box.sh(command)).code).toBe(0)
    expect(box.list(DROP_INS)).toEqual(['50-carryover-audit.json'])
    const report = await doctor(box, [...plugin, '--strict'])
    expectHealthy(report)
    expect(report.by.probe.message).toContain('append tier')
    expect([box.read('/tmp/audit-heard'), box.exists('/tmp/pwned')]).toEqual([HOSTILE, false])

    await box.sh((await carryover(box, `uninstall ${plugin.join(' ')}`)).command)
    expect([snapshot(box, MANAGED), box.exists(SETTINGS)]).toEqual([before, false])
  })

  test('one of skills and command hooks keeps its bytes and run bits, and sheds what a new version drops', async () => {
    const box = await managedMachine()
    const plugin = `--plugin ${writeToolkit(box)}`
    const installed = `${MANAGED}/marketplaces/carryover-toolkit`
    expect(await carryover(box, `setup ${plugin} --dry-run`)).toMatchObject({ route: 'user' })

    box.write(POLICY, { allowManagedHooksOnly: true })
    await box.sh((await carryover(box, `setup ${plugin}`)).command)
    expectHealthy(await doctor(box, [...plugin.split(' '), '--strict']))
    expect(box.exists('/tmp/toolkit-ran')).toBe(true)
    expect(readFileSync(box.path(`${installed}/${ODD_NAME}`))).toEqual(BINARY)
    expect(box.exists(`${installed}/.git`)).toBe(false)

    rmSync(box.path('/project/toolkit/skills'), { recursive: true })
    expectFailure(await doctor(box, [...plugin.split(' '), '--no-probe']), 'plugin-files', 'skills')
    expect(await carryover(box, `setup ${plugin} --root /`, ROOT)).toMatchObject({ code: 0 })
    expect(box.exists(`${installed}/skills`)).toBe(false)
    expect(snapshot(box, `${installed}/scripts`)).toMatchObject([{ mode: 0o100755 }])
    expect(await carryover(box, `setup ${plugin} --root /`, ROOT)).toMatchObject({ code: 0, changes: [] })

    box.write(`${DROP_INS}/90-off.json`, { enabledPlugins: { 'toolkit@toolkit': false } })
    expectFailure(await doctor(box, plugin.split(' ')), 'probe', 'did not load')
  })

  test.each([
    ['a user', '', {}, SETTINGS, '~/.claude'],
    ['root', ' --scope managed --root /', ROOT, POLICY, MANAGED],
  ])(
    'side by side for %s, removing the first leaves the second, and the last restores the bytes',
    async (_, flags, who, file, folder) => {
      const box = await newMachine()
      const text = '{\r\n\t"model": "opus"\r\n}'
      box.write(file, text)
      const plugin = `--plugin ${writeMod(box)}`
      const root = who === ROOT ? ' --root /' : ''
      expect((await carryover(box, `setup${flags} --option keepDays=7`, who)).code).toBe(0)
      expect((await carryover(box, `setup${flags} ${plugin} --option depth=3`, who)).code).toBe(0)
      expect(json(box, file).pluginConfigs[ID].options).toEqual({ keepDays: 7 })
      await carryover(box, `uninstall${root}`, who)
      expect(box.read(file)).not.toContain(ID)
      expectHealthy(await doctor(box, [...plugin.split(' '), '--strict']))
      await carryover(box, `uninstall${root} ${plugin}`, who)
      expect(box.read(file)).toBe(text)
      expect(box.list(folder).filter((name) => /^(?:marketplaces|managed-settings.d|carryover-)/.test(name))).toEqual(
        [],
      )
    },
  )

  test('an older version is refused unless asked for', async () => {
    const box = await managedMachine()
    const words = `setup --root / --plugin ${writeMod(box, 'audit', '1.10.0')}`
    await carryover(box, words, ROOT)
    writeMod(box, 'audit', '1.9.0')
    expect(await carryover(box, words, ROOT)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('1.10.0, which is newer'),
    })
    expect((await carryover(box, `${words} --allow-downgrade`, ROOT)).code).toBe(0)
  })

  test('what cannot be installed safely is refused by name, and nothing is written', async () => {
    const box = await newMachine()
    const manifest = (folder, more) => box.write(`${folder}/.claude-plugin/plugin.json`, { name: 'a', ...more })
    const faults = {
      'is a link': (folder) => symlinkSync('/etc/passwd', box.path(`${folder}/link`)),
      'more than 16 MiB': (folder) => {
        box.write(`${folder}/huge`, '')
        truncateSync(box.path(`${folder}/huge`), 2 ** 33)
      },
      'not every platform can hold': (folder) => box.write(`${folder}/two\nlines`, ''),
      'only in case': (folder) => box.write(`${folder}/Hooks/a`, ''),
      'may hold secrets': (folder) => box.write(`${folder}/.env`, ''),
      'lower-case letters': (folder) => manifest(folder, { name: '../$(id)' }),
      'a version like': (folder) => manifest(folder, { version: '1"; id' }),
      'does not exist': (folder) => rmSync(box.path(`${folder}/.claude-plugin`), { recursive: true }),
      '/hooks/hooks.json: ': (folder) => box.write(`${folder}/hooks/mod.js`, 'export function register(on) {'),
    }
    for (const [index, [words, spoil]] of Object.entries(faults).entries()) {
      const folder = writeMod(box, `case-${index}`)
      spoil(folder)
      expect(await carryover(box, `setup --plugin ${folder}`)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(words),
      })
    }
    const plugin = `--plugin ${writeMod(box)}`
    expect(await carryover(box, `setup ${plugin} --option depth=0`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('at least 1'),
    })
    expect(box.exists(SETTINGS)).toBe(false)

    const theirs = {
      extraKnownMarketplaces: { audit: { source: { source: 'directory', path: '/var/all' } } },
      enabledPlugins: { 'lint@audit': true },
    }
    box.write(SETTINGS, theirs)
    expect((await carryover(box, `setup ${plugin}`)).stderr).toContain('serves lint@audit')
    expect(json(box, SETTINGS)).toEqual(theirs)
  })
}, ['root'])
