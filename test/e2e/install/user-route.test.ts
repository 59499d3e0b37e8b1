import { lstatSync, readFileSync, statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { handsOff, inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { carryover, ID, json, MANAGED, SETTINGS, snapshot } from './machines.ts'

const OWN = '{\n  "model": "opus",\n  "env": { "NOTE": "naïve ☃" }\n}\n'

inSandbox('setup on an unmanaged machine', () => {
  test.each(VERSIONS)("a new home's first run on %s is handed off, and after uninstall it is not", async (client) => {
    const box = await newMachine({ client })
    expect(await carryover(box, 'setup')).toMatchObject({ code: 0, schema: 1, route: 'user' })
    expect(box.exists(MANAGED)).toBe(false)
    expect(box.read(SETTINGS)).not.toContain('/app/')
    expect(await handsOff(box)).toBe(true)

    expect(await carryover(box, 'uninstall')).toMatchObject({ code: 0, route: 'user' })
    expect(box.exists(SETTINGS)).toBe(false)
    expect(box.read('~/.claude/plugins/known_marketplaces.json')).not.toContain('carryover')
    expect(box.list('~/.claude/carryover').filter((name) => /^(marketplace|backups|receipt)/.test(name))).toEqual([])
    expect(box.list('~/.claude/carryover/projects')).not.toEqual([])
    expect(box.list('.carryover/handoff').some((name) => name.endsWith('.md'))).toBe(true)
    expect(await handsOff(box)).toBe(false)
  })

  test('a dry run shows a unified diff and writes nothing; a second real run changes nothing', async () => {
    const box = await newMachine()
    box.write(SETTINGS, OWN)
    const { code, stdout } = await box.carryover(['setup', '--dry-run'])
    expect(code).toBe(0)
    expect(stdout).toMatch(/^--- .*settings\.json\n\+\+\+ .*\n@@ /m)
    expect(stdout).toContain(`+    "${ID}": true`)
    expect(box.read(SETTINGS)).toBe(OWN)
    expect(box.exists('~/.claude/carryover')).toBe(false)

    await carryover(box, 'setup')
    const [backup] = box.list('~/.claude/carryover/backups')
    expect(box.read(`~/.claude/carryover/backups/${backup}`)).toBe(OWN)
    expect(await carryover(box, 'setup')).toMatchObject({ code: 0, changes: [] })
  })

  test('the live check promises no handoff where an option switches it off', async () => {
    const box = await newMachine()
    box.write(SETTINGS, { pluginConfigs: { [ID]: { options: { compaction: 'built-in' } } } })
    const { code, stdout } = await box.carryover(['setup', '--yes'])
    expect(code).toBe(0)
    expect(stdout).toContain('Set compaction to handoff')
    expect(stdout).not.toContain('will be a handoff')
  })

  test('without a terminal it names the missing flag and writes nothing', async () => {
    const box = await newMachine()
    const { code, stderr } = await box.carryover([])
    expect(code).toBe(2)
    expect(stderr).toContain('--yes')
    expect(box.exists(SETTINGS)).toBe(false)
  })

  test('a missing or too old Claude Code is named, and uninstall needs none', async () => {
    const box = await newMachine({ client: 'none' })
    expect(await carryover(box, 'setup')).toMatchObject({ code: 1, stderr: expect.stringContaining('was not found') })
    box.write('/bench/bin/claude', '#!/bin/sh\necho "2.1.200 (Claude Code)"\n', 0o755)
    expect(await carryover(box, 'setup')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('2.1.200 is too old'),
    })
    expect(await carryover(box, 'uninstall')).toMatchObject({ code: 0, changes: [] })
  })

  test.each([
    ['a byte order mark', Buffer.from(`\ufeff${OWN}`)],
    ['UTF-16', Buffer.from(`\ufeff${OWN.replaceAll('\n', '\r\n')}`, 'utf16le')],
    [
      'CRLF and tabs, and no final newline',
      Buffer.from(OWN.trim().replaceAll('\n  ', '\r\n\t').replace('\n}', '\r\n}')),
    ],
    ['nothing in it', Buffer.alloc(0)],
  ])('settings with %s work, and return byte for byte', async (_, bytes) => {
    const box = await newMachine()
    box.write(SETTINGS, bytes, 0o600)
    expect((await box.carryover(['setup', '--yes'])).stdout).toContain('will be a handoff')
    expect(readFileSync(box.path(SETTINGS)).subarray(0, bytes.length && 12)).toEqual(bytes.subarray(0, 12))
    expect(statSync(box.path(SETTINGS)).mode & 0o777).toBe(0o600)
    await carryover(box, 'uninstall')
    expect(readFileSync(box.path(SETTINGS))).toEqual(bytes)
  })

  test.each([
    ['a comment', '{\n  // mine\n  "model": "opus"\n}', /settings\.json has a comment.*line 2/],
    ['Latin-1 text', Buffer.from('{"env":{"A":"café"}}', 'latin1'), /not valid UTF-8/],
    ['a list for enabledPlugins', '{"enabledPlugins":[]}', /enabledPlugins in .* is not an object/],
    ['3 MB', `{"a":"${'x'.repeat(3e6)}"}`, /over 2 MiB/],
  ])('settings with %s are named and left alone', async (_, content, message) => {
    const box = await newMachine()
    box.write(SETTINGS, content)
    expect(await carryover(box, 'setup')).toMatchObject({ code: 1, stderr: expect.stringMatching(message) })
    expect(readFileSync(box.path(SETTINGS)).equals(Buffer.from(content))).toBe(true)
    expect(box.exists('~/.claude/carryover')).toBe(false)
  })

  test("a dotfile manager's link stays a link, in a home with spaces and accents and a CLAUDE_CONFIG_DIR", async () => {
    const box = await newMachine({ home: "/home/Zoë O'Neil" })
    const env = { CLAUDE_CONFIG_DIR: `${box.home}/my claude` }
    box.write('~/dotfiles/claude.json', OWN)
    await box.sh('mkdir "$CLAUDE_CONFIG_DIR" && ln -s ../dotfiles/claude.json "$CLAUDE_CONFIG_DIR/settings.json"', {
      env,
    })
    const dotfiles = snapshot(box, '~/dotfiles')

    expect((await box.carryover(['setup', '--yes'], { env })).stdout).toContain('will be a handoff')
    expect(json(box, '~/dotfiles/claude.json').enabledPlugins).toEqual({ [ID]: true })
    await carryover(box, 'uninstall', { env })
    expect(lstatSync(box.path('~/my claude/settings.json')).isSymbolicLink()).toBe(true)
    expect(snapshot(box, '~/dotfiles')).toEqual(dotfiles)
    expect(box.exists('~/.claude')).toBe(false)
  })

  test('setup replaces the files of another version, and later edits survive uninstall', async () => {
    const box = await newMachine()
    box.write(SETTINGS, OWN)
    await carryover(box, 'setup')
    const module = '~/.claude/carryover/marketplace/hooks/register.js'
    box.write(module, 'export function register() {}\n')
    expect((await carryover(box, 'setup')).changes).toHaveLength(1)
    expect(box.read(module)).toBe(readFileSync('dist/plugin/hooks/register.js', 'utf8'))

    box.write(SETTINGS, box.read(SETTINGS).replace('"opus"', '"haiku"'))
    await carryover(box, 'uninstall')
    expect(box.read(SETTINGS)).toBe(OWN.replace('"opus"', '"haiku"'))
  })
})
