import { chmodSync, chownSync, cpSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { handsOff, inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { UNDER_SUDO } from '../../harness/sudo.ts'
import { recordInstall, visitUntil } from '../../harness/visit.ts'
import {
  carryover,
  DROP_IN,
  ID,
  json,
  MANAGED,
  managedMachine,
  POLICY,
  POLICY_TEXT,
  ROOT,
  SETTINGS,
  snapshot,
} from './machines.ts'

const PLUGIN = `${MANAGED}/marketplaces/carryover`

inSandbox('setup as root', () => {
  test.each(VERSIONS)(
    "on %s, a user's first run is handed off whatever root's umask, and uninstall undoes it all",
    async (client) => {
      const box = await managedMachine(POLICY_TEXT, { client })
      const before = snapshot(box, MANAGED)
      const { code, stdout } = await box.sh('umask 077; carryover setup --yes --json', ROOT)
      expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, route: 'managed' })
      expect(box.read(POLICY).startsWith(POLICY_TEXT.slice(0, -3))).toBe(true)
      expect(await handsOff(box)).toBe(true)
      expect(await carryover(box, 'setup', ROOT)).toMatchObject({ code: 0, changes: [] })
      expect(await carryover(box, 'setup')).toMatchObject({ code: 0, changes: [] })

      expect(await carryover(box, 'uninstall', ROOT)).toMatchObject({ code: 0, route: 'managed' })
      expect(snapshot(box, MANAGED)).toEqual(before)
    },
  )

  test('a drop-in is written where there are drop-ins, and the policy file is not touched', async () => {
    const box = await managedMachine()
    box.write(`${MANAGED}/managed-settings.d/10-team.json`, { model: 'opus' })
    const before = snapshot(box, MANAGED)
    expect((await carryover(box, 'setup', ROOT)).code).toBe(0)
    expect(json(box, DROP_IN).appendPlugins).toEqual([ID])
    expect(box.read(POLICY)).toBe(POLICY_TEXT)
    await carryover(box, 'uninstall', ROOT)
    expect(snapshot(box, MANAGED)).toEqual(before)
  })

  test('a first managed file comes with a warning that names the mods to lose hooks, and goes again', async () => {
    const box = await newMachine()
    box.write('~/mods/.claude-plugin/marketplace.json', {
      name: 'mine',
      plugins: [{ name: 'notes', source: './notes' }],
    })
    box.write('~/mods/notes/hooks/hooks.json', { modules: ['./main.js'] })
    box.write(
      '~/mods/notes/hooks/main.js',
      "export function register(on) { on('prompt.context', ($, e, next) => next(e)) }",
    )
    box.write(SETTINGS, {
      extraKnownMarketplaces: { mine: { source: { source: 'directory', path: '/home/dev/mods' } } },
      enabledPlugins: { 'notes@mine': true },
    })
    const { code, stderr } = await carryover(box, 'setup --scope managed', UNDER_SUDO)
    expect(code).toBe(0)
    expect(stderr).toMatch(/guard for everyone.*notes@mine \(prompt\.context\)/)
    await carryover(box, 'uninstall', UNDER_SUDO)
    expect(box.exists(MANAGED)).toBe(false)
  })

  test("entries join the organization's under an alias, and others' later edits survive uninstall", async () => {
    const theirs = { additionalMarketplaces: { acme: { source: { source: 'directory', path: '/opt/acme' } } } }
    const box = await managedMachine({ ...theirs, appendPlugins: [] })
    expect((await carryover(box, 'setup', ROOT)).code).toBe(0)
    const merged = json(box, POLICY)
    expect(Object.keys(merged.additionalMarketplaces)).toEqual(['acme', 'carryover'])
    expect(merged).not.toHaveProperty('extraKnownMarketplaces')

    box.write(POLICY, { ...merged, model: 'opus', enabledPlugins: { ...merged.enabledPlugins, 'lint@acme': true } })
    await carryover(box, 'uninstall', ROOT)
    expect(json(box, POLICY)).toEqual({
      ...theirs,
      appendPlugins: [],
      model: 'opus',
      enabledPlugins: { 'lint@acme': true },
    })
  })

  test.each([
    ['missing', (box) => rmSync(box.path(`${MANAGED}/carryover`), { recursive: true })],
    ['damaged', (box) => box.write(`${MANAGED}/carryover/receipt.json`, '{"sch')],
  ])('uninstall works when the receipt is %s', async (_, spoil) => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    await carryover(box, 'setup --root /', ROOT)
    spoil(box)
    expect((await carryover(box, 'uninstall', ROOT)).code).toBe(0)
    expect(snapshot(box, MANAGED)).toEqual(before)
  })

  test('a receipt that a user could write puts nothing into the policy', async () => {
    const box = await managedMachine()
    const receipt = `${MANAGED}/carryover/receipt.json`
    await carryover(box, 'setup --root /', ROOT)
    const found = { extraKnownMarketplaces: { carryover: { source: { source: 'directory', path: '/home/dev/mine' } } } }
    box.write(receipt, { schema: 1, files: { 'managed-settings.json': { found } } }, 0o666)
    expect((await carryover(box, 'uninstall', ROOT)).code).toBe(0)
    expect(box.read(POLICY)).toBe(POLICY_TEXT)
  })

  test('a receipt in the first format is honoured, and one from a newer version is refused', async () => {
    const box = await managedMachine()
    const receipt = `${MANAGED}/carryover/receipt.json`
    await carryover(box, 'setup --root /', ROOT)
    box.write(receipt, { schema: 2 })
    expect((await carryover(box, 'uninstall', ROOT)).stderr).toContain('written by a newer Carryover')
    cpSync('test/fixtures/install/receipt-1.json', box.path(receipt))
    await carryover(box, 'uninstall', ROOT)
    expect(json(box, POLICY)).toEqual({ ...JSON.parse(POLICY_TEXT), appendPlugins: [] })
    expect(box.list(MANAGED)).toEqual(['managed-settings.json', 'marketplaces'])
  })

  test.each([
    ['a comment', '{\n  // ours\n  "model": "opus"\n}\n', /managed-settings\.json.*comment.*stops Claude Code/s],
    ['an allowlist', '{"strictKnownMarketplaces": []}', /strictKnownMarketplaces.*marketplaces\/carryover/s],
  ])('a policy with %s is named, and nothing is written', async (_, policy, message) => {
    const box = await managedMachine(policy)
    const before = snapshot(box, MANAGED)
    for (const who of [ROOT, {}]) {
      expect(await carryover(box, 'setup', who)).toMatchObject({
        code: 1,
        changes: [],
        instructions: expect.stringMatching(message),
      })
    }
    expect(snapshot(box, MANAGED)).toEqual(before)
    expect(box.exists(SETTINGS)).toBe(false)
  })

  test('entries that an admin pointed at a source of their own are neither replaced nor removed', async () => {
    const box = await managedMachine({
      extraKnownMarketplaces: { carryover: { source: { source: 'directory', path: '/app/dist/plugin' } } },
      enabledPlugins: { [ID]: true },
    })
    const before = snapshot(box, MANAGED)
    expect(await carryover(box, 'setup', ROOT)).toMatchObject({ code: 0, changes: [] })
    expect(await carryover(box, 'uninstall', ROOT)).toMatchObject({
      code: 3,
      instructions: expect.stringContaining(MANAGED),
    })
    expect(snapshot(box, MANAGED)).toEqual(before)
  })

  test('after the managed install is gone, a user can install for themselves', async () => {
    const box = await newMachine()
    await carryover(box, 'setup --scope managed', UNDER_SUDO)
    await carryover(box, 'uninstall', ROOT)
    expect(await carryover(box, 'setup')).toMatchObject({ code: 0, route: 'user' })
    expect(box.read('~/.claude/plugins/known_marketplaces.json')).not.toContain(MANAGED)
    expect(await handsOff(box)).toBe(true)
  })

  test('a user who moves to the managed route keeps their options', async () => {
    const box = await newMachine()
    const pluginConfigs = { [ID]: { options: { threshold: 70_000 } } }
    box.write(SETTINGS, { pluginConfigs })
    await carryover(box, 'setup')
    await recordInstall(box)

    await carryover(box, 'setup --scope managed', UNDER_SUDO)
    await visitUntil(box, '~/.claude/plugins/known_marketplaces.json', PLUGIN)
    expect(json(box, SETTINGS).pluginConfigs).toEqual(pluginConfigs)
  })

  test('under sudo, the user install goes to the real user and nothing in their home is root’s', async () => {
    const box = await newMachine()
    expect(await carryover(box, 'setup', UNDER_SUDO)).toMatchObject({ code: 0, route: 'user' })
    expect(json(box, SETTINGS).enabledPlugins).toEqual({ [ID]: true })
    expect(snapshot(box, '~').filter(({ uid }) => uid !== 1000)).toEqual([])
    expect(box.list('/root')).toEqual([])
  })

  test.each([
    ['settings.json', '/var/private/config.json'],
    ['carryover', '/var/private'],
  ])("under sudo, a link at ~/.claude/%s leads to nothing of root's", async (name, target) => {
    const box = await newMachine()
    box.write('/var/private/config.json', { note: 'for root alone' }, 0o600)
    box.write('/var/private/marketplace/keep', 'kept')
    box.mkdir('~/.claude')
    symlinkSync(target, box.path(`~/.claude/${name}`))
    const before = snapshot(box, '/var/private')
    for (const command of ['setup', 'uninstall']) {
      const answer = await carryover(box, command, UNDER_SUDO)
      if (command === 'setup') expect(answer.code).toBe(1)
      expect(JSON.stringify(answer)).not.toContain('for root alone')
    }
    expect(snapshot(box, '/var/private')).toEqual(before)
  })

  test('a plugin folder that a user could write is rebuilt, and a shared one is refused', async () => {
    const box = await managedMachine()
    await carryover(box, 'setup --root /', ROOT)
    const sound = snapshot(box, MANAGED)
    chownSync(box.path(PLUGIN), 1000, 1000)
    box.write('/var/elsewhere/register.js', 'untouched')
    await box.sh(`cd ${PLUGIN} && mv hooks old && ln -s /var/elsewhere hooks && echo {} > .mcp.json`)
    expect(await carryover(box, 'setup', ROOT)).toMatchObject({ code: 0, stderr: '' })
    expect(snapshot(box, MANAGED)).toEqual(sound)
    expect(box.read('/var/elsewhere/register.js')).toBe('untouched')

    chmodSync(box.path(`${MANAGED}/marketplaces`), 0o777)
    expect((await carryover(box, 'uninstall', ROOT)).stderr).toContain(
      'marketplaces is a link, or someone other than root',
    )
    expect(snapshot(box, PLUGIN)).not.toEqual([])
  })

  test('a policy for one group keeps its owner and mode, and so does its backup', async () => {
    const box = await managedMachine()
    chownSync(box.path(POLICY), 0, 1000)
    chmodSync(box.path(POLICY), 0o640)
    expect((await carryover(box, 'setup', UNDER_SUDO)).stderr).toBe('')
    const backup = `${MANAGED}/carryover/backups/${box.list(`${MANAGED}/carryover/backups`)[0]}`
    for (const path of [POLICY, backup]) expect(statSync(box.path(path))).toMatchObject({ gid: 1000, mode: 0o100640 })
    expect(readFileSync(box.path(backup), 'utf8')).toBe(POLICY_TEXT)
  })
}, ['root', 'tmux'])
