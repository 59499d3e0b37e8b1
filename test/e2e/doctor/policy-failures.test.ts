import { chmodSync } from 'node:fs'
import { expect, test } from 'vitest'
import { inSandbox, newMachine } from '../../harness/index.ts'
import {
  APPENDED,
  DROP_INS,
  declaring,
  directory,
  ENABLED,
  ID,
  installForUser,
  installManaged,
  MANAGED,
  MANAGED_PLUGIN,
  POLICY,
  SETTINGS,
} from '../../harness/policies.ts'
import { doctor, expectConfirmed, expectFailure } from './reports.ts'

const LATER = `${DROP_INS}/90-security.json`
const OUR_ENTRY = JSON.stringify(directory(MANAGED_PLUGIN))
const GUARD_OPTION = { pluginConfigs: { 'cc-plugin-sec-default@builtin': { options: { allowManagedModsOnly: true } } } }

inSandbox('doctor names what in the settings keeps compaction from the plugin', () => {
  test('it is not installed', async () => {
    const report = await expectConfirmed(await newMachine(), 'installed', 'not installed', 'carryover setup')
    expect(report.failed).toEqual(['installed', 'probe'])
  })

  test('the two-key snippet switches off a user install that worked', async () => {
    const box = await newMachine()
    installForUser(box)
    box.write(POLICY, { ...ENABLED, ...APPENDED })
    const report = await expectConfirmed(box, 'guard', POLICY, 'extraKnownMarketplaces', 'sudo')
    expect(report.by.installed.status).toBe('pass')
  })

  test('the two-key snippet stands alone', async () => {
    const box = await newMachine()
    box.write(POLICY, { ...ENABLED, ...APPENDED })
    await expectConfirmed(box, 'installed', POLICY, 'extraKnownMarketplaces')
  })

  test.each([
    ['no source that Claude Code knows', { source: 'Directory', path: MANAGED_PLUGIN }],
    ['not absolute', directory('marketplaces/carryover')],
  ])('the marketplace is misdeclared: %s', async (words, source) => {
    const box = await newMachine()
    installManaged(box, declaring(source))
    await expectConfirmed(box, 'installed', POLICY, words)
  })

  test('a managed MCP file alone seats the guard', async () => {
    const box = await newMachine()
    installForUser(box)
    box.write(`${MANAGED}/managed-mcp.json`, { mcpServers: {} })
    await expectConfirmed(box, 'guard', 'managed-mcp.json')
  })

  test.each([
    ['an allowlist', { strictKnownMarketplaces: [] }, ['strictKnownMarketplaces', OUR_ENTRY]],
    [
      'an allowlist under its alias',
      { allowedMarketplaces: [directory(`${MANAGED_PLUGIN}/`)] },
      ['allowedMarketplaces', OUR_ENTRY],
    ],
    [
      'a blocklist',
      { blockedMarketplaces: [{ source: 'pathPattern', pathPattern: '^/' }] },
      ['blockedMarketplaces', '"^/"'],
    ],
    ['disableAllHooks', { disableAllHooks: true }, ['disableAllHooks']],
    ['a later false', { enabledPlugins: { [ID]: false } }, [`${ID} to false`]],
  ])('%s in a later drop-in blocks it', async (_, settings, words) => {
    const box = await newMachine()
    installManaged(box)
    box.write(LATER, settings)
    await expectConfirmed(box, 'allowed', LATER, ...words)
  })

  test.each([
    ['allowManagedHooksOnly', { prependPlugins: [], allowManagedHooksOnly: true }],
    ['allowManagedModsOnly', GUARD_OPTION],
  ])('%s stops a user install', async (key, settings) => {
    const box = await newMachine()
    installForUser(box)
    box.write(POLICY, settings)
    await expectConfirmed(box, 'allowed', key, POLICY, 'sudo')
  })

  test.each([
    ['allowed', { disableAllHooks: true }, 'disableAllHooks'],
    ['installed', { enabledPlugins: { [ID]: false } }, 'claude plugin enable'],
  ])("the user's own settings fail the %s check", async (id, settings, word) => {
    const box = await newMachine()
    installForUser(box, settings)
    await expectConfirmed(box, id, SETTINGS, word)
  })

  test.each([
    ['has a comment on line 2', '{\n  // why\n  "model": "opus"\n}'],
    ['has a trailing comma on line 2', '{\r\n  "model": "opus",\r\n}'],
    ['is not a JSON object on line 1', '[]'],
    ['is saved as big-endian UTF-16', Buffer.from('\ufeff{}', 'utf16le').swap16()],
  ])('a drop-in %s', async (fault, content) => {
    const box = await newMachine()
    installManaged(box)
    box.write(LATER, content)
    const report = await expectConfirmed(box, 'policy-syntax', `${LATER} ${fault}`)
    expect(report.by.probe.message).toContain('does not start')
  })

  test("the user's settings have a comment", async () => {
    const box = await newMachine()
    installForUser(box)
    box.write(SETTINGS, `// mine\n${box.read(SETTINGS)}`)
    await expectConfirmed(box, 'user-settings', `${SETTINGS} has a comment on line 1`)
  })

  test("an unrelated value of the wrong type voids the user's settings, which only the probe shows", async () => {
    const box = await newMachine()
    installForUser(box, { model: 3 })
    const report = await doctor(box)
    expectFailure(report, 'user-settings', `${SETTINGS}: model`)
    expect([report.by.installed.status, report.by.probe.status]).toEqual(['pass', 'fail'])
  })

  test.each([
    ['client', 'requiredMinimumVersion', '99.0.0'],
    ['client', 'requiredMaximumVersion', '2.1.340'],
    ['allowed', 'requiredMaximumVersion', '2.1.300'],
  ])('the %s check fails on a %s of %s', async (id, key, version) => {
    const box = await newMachine()
    installManaged(box, { [key]: version })
    const report = await expectConfirmed(box, id, `${key} in ${POLICY}`)
    expect(report.by.probe.message).toContain(version)
  })
})

inSandbox('doctor finds files that users cannot read', () => {
  test.each([
    [POLICY, 0o600],
    [MANAGED, 0o700],
    [`${MANAGED}/marketplaces`, 0o700],
    [`${MANAGED_PLUGIN}/hooks/register.js`, 0o600],
  ])('%s, for the user and for root, whom it does not hinder', async (path, mode) => {
    const box = await newMachine()
    installManaged(box)
    chmodSync(box.path(path), mode)
    await expectConfirmed(box, 'readable', path)
    const asRoot = await doctor(box, [], { as: 'root' })
    expectFailure(asRoot, 'readable', `${path} cannot be read by ordinary users`)
    expect(asRoot.by.probe.status).toBe('pass')
  })
}, ['root'])

inSandbox('doctor and a policy file that is too large', () => {
  test('a file over 2 MiB stops the client when it is the only one, and is a warning beside a sound one', async () => {
    const box = await newMachine()
    installManaged(box, { padding: 'x'.repeat(2 * 1024 * 1024) }, LATER)
    await expectConfirmed(box, 'policy-syntax', `${LATER} is larger than 2 MiB`)
    installManaged(box)
    expect(await doctor(box)).toMatchObject({ ok: true, doubts: ['policy-syntax'] })
  })
}, ['root'])
