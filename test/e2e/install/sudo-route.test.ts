import { chmodSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { handsOff, inSandbox } from '../../harness/index.ts'
import { UNDER_SUDO } from '../../harness/sudo.ts'
import {
  carryover,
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

const SCRIPT = '~/.claude/carryover/as-root.sh'

inSandbox('the sudo route', () => {
  test('one pasted command leads to a handoff, and one leads back, from a home with quotes and $', async () => {
    const box = await managedMachine(POLICY_TEXT, { home: `/home/Zoë "$HOME" O'Neil \`id\`` })
    const before = snapshot(box, MANAGED)
    const setup = await carryover(box, 'setup')
    expect(setup).toMatchObject({ code: 3, route: 'sudo', command: expect.stringMatching(/^sudo [^\n]+$/) })
    expect(setup.changes.find(({ path }) => path === POLICY).diff).toContain('+    "appendPlugins"')
    expect(json(box, SETTINGS).enabledPlugins).toEqual({ [ID]: true })
    expect(snapshot(box, MANAGED)).toEqual(before)

    expect(await box.sh(setup.command)).toMatchObject({ code: 0, stderr: '' })
    const installed = snapshot(box, MANAGED)
    expect(await handsOff(box)).toBe(true)
    expect((await box.sh(setup.command)).code).toBe(0)
    expect(snapshot(box, MANAGED)).toEqual(installed)
    expect((await carryover(box, 'setup')).code).toBe(0)

    const uninstall = await carryover(box, 'uninstall')
    expect(uninstall).toMatchObject({ code: 3, route: 'sudo' })
    expect(await box.sh(uninstall.command)).toMatchObject({ code: 0, stderr: '' })
    expect(snapshot(box, MANAGED)).toEqual(before)
    expect(box.exists(SCRIPT)).toBe(false)
    expect(await carryover(box, 'uninstall')).toMatchObject({ code: 0, changes: [] })
  })

  test.each(['bash', 'zsh', 'fish'])('pasted into %s, it leaves just what root’s own setup does', async (shell) => {
    const policy = Buffer.from(
      '\ufeff{\r\n\t"env": { "A": "it\'s $(id) `id` %s \\\\ ☃" }\r\n}',
      shell === 'zsh' ? 'utf16le' : 'utf8',
    )
    const [box, twin] = [await managedMachine(policy, { home: "/home/a\\'b\\\\c!" }), await managedMachine(policy)]
    const { command } = await carryover(box, 'setup')
    expect((await box.run([shell, '-c', command])).code).toBe(0)
    await carryover(twin, 'setup --root /', ROOT)
    expect(snapshot(box, MANAGED)).toEqual(snapshot(twin, MANAGED))
  })

  test('it works where sh is bash and shasum is the only checksum tool, as on a Mac', async () => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    const bwrap = [
      '--ro-bind',
      '/usr/bin/bash',
      realpathSync('/bin/sh'),
      '--ro-bind',
      '/dev/null',
      '/usr/bin/sha256sum',
    ]
    expect(await box.sh((await carryover(box, 'setup')).command, { ...ROOT, bwrap })).toMatchObject({
      code: 0,
      stderr: '',
    })
    expect((await box.carryover(['setup', '--yes'])).stdout).toContain('(tier append)')
    await box.sh((await carryover(box, 'uninstall')).command, { ...ROOT, bwrap })
    expect(snapshot(box, MANAGED)).toEqual(before)
  })

  test('a dry run stages nothing, and the staged script passes shellcheck', async () => {
    const box = await managedMachine()
    const preview = await carryover(box, 'setup --dry-run')
    expect(preview).toMatchObject({ code: 0, route: 'sudo' })
    expect(box.exists('~/.claude/carryover')).toBe(false)
    expect((await carryover(box, 'setup')).command).toBe(preview.command)
    expect(statSync(box.path(SCRIPT)).mode & 0o077).toBe(0)
    const check = await box.sh('shellcheck -s sh -S warning -e SC1111,SC1112 ~/.claude/carryover/as-root.sh')
    expect(check).toMatchObject({ code: 0, stdout: '' })
  })

  test.each([
    [
      'the staged script was edited',
      (box) => box.write(SCRIPT, box.read(SCRIPT).replace('# Carryover', '>/var/ran #')),
      /script has changed/,
    ],
    [
      'the policy has changed',
      (box) => box.write(POLICY, { model: 'opus' }),
      /has changed since this command was made/,
    ],
    ['users can write the managed folder', (box) => chmodSync(box.path(MANAGED), 0o777), /someone other than root/],
  ])('root changes nothing when %s', async (_, meddle, message) => {
    const box = await managedMachine()
    const { command } = await carryover(box, 'setup')
    meddle(box)
    const before = snapshot(box, MANAGED)
    expect(await box.sh(command)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) })
    expect(snapshot(box, MANAGED)).toEqual(before)
    expect(box.exists('/var/ran')).toBe(false)
  })

  test.each([
    ['leaves the script that its command needs', undefined],
    ['under sudo deletes with the user’s rights alone', UNDER_SUDO],
  ])('uninstall --purge %s', async (_, options) => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    await box.sh((await carryover(box, 'setup')).command)
    box.write('/var/roots/file', 'root’s')
    await box.sh('cd ~/.claude/carryover && echo >log && ln -s /var/roots link')
    const { code, command, deleted } = await carryover(box, 'uninstall --purge', options)
    expect([code, deleted]).toEqual([options ? 0 : 3, expect.arrayContaining(['/home/dev/.claude/carryover/log'])])
    if (command) expect(await box.sh(command)).toMatchObject({ code: 0, stderr: '' })
    expect(snapshot(box, MANAGED)).toEqual(before)
    expect((await box.sh('find ~/.claude -path "*/.claude/carryover/*"')).stdout).toBe('')
    expect(box.exists('/var/roots/file')).toBe(true)
  })

  test('a managed MCP file alone takes this route, and the file that we made goes again', async () => {
    const box = await managedMachine()
    await box.sh(`rm ${POLICY}`, ROOT)
    box.write(`${MANAGED}/managed-mcp.json`, { mcpServers: {} })
    await box.sh((await carryover(box, 'setup')).command)
    expect(await handsOff(box)).toBe(true)
    await box.sh((await carryover(box, 'uninstall')).command)
    expect(box.list(MANAGED)).toEqual(['managed-mcp.json'])
  })

  test("with --root and --platform, the command writes a Mac's paths inside the image alone", async () => {
    const box = await managedMachine()
    const folder = '/Library/Application Support/ClaudeCode'
    box.write(`/var/mac${folder}/managed-settings.json`, POLICY_TEXT)
    await box.sh('mkdir -p /var/mac/Users/dev && chown dev /var/mac/Users/dev', ROOT)
    const { command } = await carryover(box, 'setup --root /var/mac --platform macos')
    expect((await box.sh(command)).code).toBe(0)
    const { source } = json(box, `/var/mac${folder}/managed-settings.json`).extraKnownMarketplaces.carryover
    expect(source.path).toBe(`${folder}/marketplaces/carryover`)
    expect(box.read(`/var/mac${source.path}/hooks/register.js`)).toBe(
      readFileSync('dist/plugin/hooks/register.js', 'utf8'),
    )
    expect(box.read(POLICY)).toBe(POLICY_TEXT)
  })
}, ['root', 'zsh', 'fish', 'shellcheck', 'shasum'])
