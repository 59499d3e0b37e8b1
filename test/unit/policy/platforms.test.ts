import { readFileSync } from 'node:fs'
import { build, buildBinary } from 'plist'
import { describe, expect, test, vi } from 'vitest'
import { detectPlatform } from '../../../platforms/index.ts'
import { installStatusOf } from '../../../src/policy/install-status.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { ENTRIES, POLICY } from '../../harness/policies.ts'
import { hostWith, printed, registry } from './hosts.ts'

const SOME = { model: 'opus' }
const OTHER = { cleanupPeriodDays: 30 }
const kinds = (sources) => sources.map(({ kind }) => kind)

describe('on macOS', () => {
  const DEVICE = '/Library/Managed Preferences/com.anthropic.claudecode.plist'
  const USERS = '/Library/Managed Preferences/dev/com.anthropic.claudecode.plist'
  const FILE = '/Library/Application Support/ClaudeCode/managed-settings.json'
  const on = (machine, scope) => diagnose(hostWith('macos', machine), scope)

  test.each([
    ['XML', build(SOME)],
    ['binary', buildBinary(SOME)],
    ['UTF-16', Buffer.from(`\ufeff${build(SOME)}`, 'utf16le')],
    ['JSON under Settings', build({ Settings: JSON.stringify(SOME) })],
    ['keys beside PayloadUUID', build({ PayloadUUID: 'A-1', ...SOME })],
  ])('a profile of %s hides the files', async (_, content) => {
    const diagnosis = await on({ files: { [DEVICE]: content, [FILE]: OTHER }, isPrivileged: true })
    expect([diagnosis.route, diagnosis.policy, kinds(diagnosis.hidden)]).toEqual(['admin', SOME, ['files']])
  })

  test('PayloadUUID is no policy key', async () => {
    expect(await on({ files: { [DEVICE]: build({ PayloadUUID: 'A-1' }), [FILE]: OTHER } })).toMatchObject({
      route: 'sudo',
      policy: OTHER,
    })
  })

  test("the user's profile outranks the device's, and another user's is not looked at", async () => {
    const files = { [USERS]: build(SOME), [DEVICE]: build(OTHER), [USERS.replace('dev', 'ann')]: 'broken' }
    expect(await on({ files })).toMatchObject({ policy: SOME, broken: [], hidden: [{ kind: 'profile' }] })
  })

  test('without Node, plutil reads the profile', async () => {
    const commands = { [`plutil -convert json -o - -- ${DEVICE}`]: printed('{"model":"opus","PayloadUUID":"A-1"}') }
    expect((await on({ files: { [DEVICE]: buildBinary(SOME) }, commands, hasNode: false })).policy).toEqual(SOME)
  })

  test.each(['plain words', '<plist><dict><key>a', '<plist version=1.0><dict/></plist>', 'bplist00broken'])(
    'a profile that holds %j is broken, and nothing is printed',
    async (content) => {
      const printing = vi.spyOn(console, 'error')
      expect((await on({ files: { [DEVICE]: content } })).refusal?.cause).toContain(`${DEVICE} is not a property list`)
      expect(printing).not.toHaveBeenCalled()
    },
  )

  test("merging takes in the files, but neither widens the profile's allowlist nor lifts their lock", async () => {
    const profile = { managedSourcesBehavior: 'merge', strictKnownMarketplaces: [], disableAllHooks: false }
    const file = {
      ...ENTRIES,
      strictKnownMarketplaces: [{ source: 'pathPattern', pathPattern: '.' }],
      disableAllHooks: true,
    }
    const { tier, blockers } = installStatusOf(await on({ files: { [DEVICE]: build(profile), [FILE]: file } }))
    expect([tier, ...blockers.map(({ place }) => place)]).toEqual(['append', DEVICE, FILE])
  })
})

describe('on Windows', () => {
  const FILE = 'C:\\Program Files\\ClaudeCode\\managed-settings.json'
  const on = (machine, scope) => diagnose(hostWith('windows', machine), scope)

  test('local files need an Administrator, and no organization', async () => {
    expect(await on({ files: { [FILE]: SOME } })).toMatchObject({ route: 'admin', isOrganization: false })
    expect(await on({ files: { [FILE]: SOME }, isPrivileged: true })).toMatchObject({ route: 'managed' })
  })

  test('the managed folder is on C: when Windows is on M:, and ProgramData is not read', async () => {
    const env = { SystemRoot: 'M:\\Windows', ProgramFiles: 'M:\\Program Files' }
    const files = {
      [FILE]: SOME,
      [FILE.replace('C:', 'M:')]: OTHER,
      [FILE.replace('Program Files', 'ProgramData')]: OTHER,
    }
    expect((await on({ files, env })).policy).toEqual(SOME)
  })

  test.each([
    ['REG_SZ', JSON.stringify(SOME)],
    ['REG_EXPAND_SZ', JSON.stringify(SOME, null, 2)],
  ])('an HKLM value of type %s hides the files', async (type, text) => {
    const machine = { files: { [FILE]: OTHER }, commands: registry('HKLM', text, type), isPrivileged: true }
    expect(await on(machine)).toMatchObject({ route: 'admin', isOrganization: true, policy: SOME })
    expect((await on(machine, 'managed')).refusal?.cause).toContain('HKLM\\SOFTWARE\\Policies\\ClaudeCode')
  })

  test("the output recorded from Wine's reg.exe is read", async () => {
    const output = printed(readFileSync('test/fixtures/platforms/wine-reg-query.txt', 'utf8'))
    const { policy } = await on({ commands: { 'HKLM\\SOFTWARE\\Policies\\ClaudeCode /v Settings': output } })
    expect(policy).toEqual({ permissions: { deny: ['Read(C:\\Secret files\\**)'] } })
  })

  test('an HKLM value that is not JSON, or not a string, is broken', async () => {
    expect((await on({ commands: registry('HKLM', '{"a":1,}') })).broken).toMatchObject([
      { fault: 'has a trailing comma' },
    ])
    expect((await on({ commands: registry('HKLM', '0x1', 'REG_DWORD') })).broken).toHaveLength(1)
  })

  test('HKCU ranks last and cannot enable the plugin', async () => {
    expect(kinds((await on({ files: { [FILE]: SOME }, commands: registry('HKCU', OTHER) })).hidden)).toEqual([
      'user-registry',
    ])
    const alone = await on({ commands: registry('HKCU', ENTRIES) })
    expect([alone.isEnabledByPolicy, installStatusOf(alone).isEnabled]).toEqual([false, false])
  })

  test('a registry that cannot be read is unknown, and so is the guard', async () => {
    const diagnosis = await on({ commands: { 'ClaudeCode /v Settings': undefined } })
    expect(diagnosis).toMatchObject({ guard: { state: 'unknown' }, unknowns: [expect.stringContaining('HKLM')] })
  })

  test('a failure of reg.exe means no policy only where a listing shows none', async () => {
    const listed = { 'HKLM\\SOFTWARE\\Policies': printed('HKEY_LOCAL_MACHINE\\SOFTWARE\\Policies\\ClaudeCode\r\n') }
    const unseen = async (commands) => (await on({ commands })).unseen.length
    expect(await unseen({})).toBe(0)
    expect(await unseen({ ...listed, 'Policies\\ClaudeCode': printed('    Other    REG_SZ    1\r\n') })).toBe(0)
    expect(await unseen({ ...listed, 'Policies\\ClaudeCode': printed('', 1) })).toBe(1)
    expect(await unseen({ 'SOFTWARE\\Policies': printed('', 1) })).toBe(1)
  })

  test('a value beyond ASCII is read exactly, or is unknown', async () => {
    const policy = { companyAnnouncements: ['Grüße, 世界 😀'] }
    expect((await on({ commands: registry('HKLM', policy) })).policy).toEqual(policy)
    const withoutPowerShell = await on({ commands: { ...registry('HKLM', policy), ').Settings': undefined } })
    expect(withoutPowerShell).toMatchObject({ policy: {}, unseen: [{ fault: expect.stringContaining('PowerShell') }] })
  })

  test("npm's install of the client is found without a shell", async () => {
    const commands = { 'claude --version': undefined, 'claude-code\\bin\\claude.exe --version': printed('2.1.358') }
    expect((await on({ commands, env: { PATH: 'C:\\Windows;C:\\npm' } })).client).toMatchObject({ state: 'supported' })
  })
})

describe('under WSL', () => {
  const OUTER = '/mnt/c/Program Files/ClaudeCode/managed-settings.json'
  const INHERIT = { wslInheritsWindowsSettings: true }
  const on = (files, commands) =>
    diagnose(hostWith('wsl', { files: { '/mnt/c/Windows/System32/reg.exe': '', [POLICY]: OTHER, ...files }, commands }))

  test("/etc counts and Windows's policy does not", async () => {
    expect(await on({ [OUTER]: SOME }, registry('HKLM', SOME))).toMatchObject({
      route: 'sudo',
      sources: [{ kind: 'files' }],
    })
  })

  test('unless Windows says so, in its registry or its files', async () => {
    expect(kinds((await on({}, registry('HKLM', { ...INHERIT, ...SOME }))).sources)).toEqual(['registry', 'files'])
    expect(await on({ [OUTER]: { ...INHERIT, ...SOME } })).toMatchObject({
      route: 'admin',
      winner: { kind: 'windows-files' },
    })
  })

  test('neither /etc nor HKCU can say so', async () => {
    const diagnosis = await on(
      { [POLICY]: { ...OTHER, ...INHERIT }, [OUTER]: SOME },
      registry('HKCU', { ...INHERIT, ...SOME }),
    )
    expect(kinds(diagnosis.sources)).toEqual(['files'])
  })

  test('a container on its kernel has no Windows to be unsure about', async () => {
    expect((await diagnose(hostWith('wsl', { commands: { 'ClaudeCode /v Settings': undefined } }))).unknowns).toEqual(
      [],
    )
  })
})

test.each([
  ['linux', '/home/dev', { '/proc/sys/kernel/osrelease': '6.1.0-18-amd64' }],
  ['wsl', '/home/dev', { '/proc/sys/kernel/osrelease': '5.15.167.4-microsoft-standard-WSL2' }],
  ['macos', '/Users/dev', { '/System/Library/CoreServices/SystemVersion.plist': '' }],
  ['windows', 'M:\\Users\\dev', {}],
])('%s is told from the machine alone', async (name, home, files) => {
  expect((await detectPlatform(hostWith('linux', { files }).machine, home)).name).toBe(name)
})
