import { expect, test } from 'vitest'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { logIn, serverPolicy } from '../../harness/organization.ts'
import {
  copyPlugin,
  DROP_INS,
  declaring,
  ENTRIES,
  installForUser,
  installManaged,
  MANAGED_PLUGIN,
  POLICY,
  withOptions,
} from '../../harness/policies.ts'
import { doctor, expectFailure, expectHealthy, reportOf } from './reports.ts'

const DROP_IN = `${DROP_INS}/50-carryover.json`
const HELPER = '/bench/policy-helper'

const doctorUnder = async (box, settings, options) =>
  reportOf(await (await serverPolicy(box, settings))(['carryover', 'doctor', '--json'], options))

function addHelper(box, settings) {
  box.write(
    HELPER,
    `#!/bin/sh\ntouch /tmp/helper-ran\necho '${JSON.stringify({ managedSettings: settings })}'\n`,
    0o755,
  )
  box.write(POLICY, { policyHelper: { path: HELPER } })
}

inSandbox('doctor and the login', () => {
  test('a Team login seats the guard with no managed file', async () => {
    const box = await newMachine()
    installForUser(box)
    const report = await doctor(box, [], logIn(box, 'team'))
    expectFailure(report, 'guard', 'a Team login', 'your admin')
    expect(report.by.probe.status).toBe('fail')
  })

  test('a Max login does not', async () => {
    const box = await newMachine()
    installForUser(box)
    expectHealthy(await doctor(box, ['--strict'], logIn(box, 'max')))
  })

  test('an unknown plan stays unknown until the live probe decides', async () => {
    const box = await newMachine()
    installForUser(box)
    const login = logIn(box, null)
    expect(await doctor(box, ['--no-probe', '--strict'], login)).toMatchObject({ code: 1, doubts: ['login', 'guard'] })
    const probed = await doctor(box, ['--strict'], login)
    expectHealthy(probed)
    expect(probed.by.login.message).toContain('plan is unknown')
  })
})

inSandbox('doctor and server-managed settings', () => {
  test('one unrelated key hides a drop-in, on the very run that first fetches it', async () => {
    const box = await newMachine()
    installManaged(box, {}, DROP_IN)
    const report = await doctorUnder(box, { cleanupPeriodDays: 30 })
    expectFailure(report, 'sources', `${DROP_IN} are hidden by the server-managed settings`, 'Admin Settings')
    expect(report.by.probe.status).toBe('fail')
  })

  test.each([
    ['that are empty', {}],
    ['that hold only $schema', { $schema: 'https://example.com/schema.json' }],
    ['that ask to be merged', { cleanupPeriodDays: 30, managedSourcesBehavior: 'merge' }],
  ])('those %s hide nothing', async (_, settings) => {
    const box = await newMachine()
    installManaged(box, {}, DROP_IN)
    expectHealthy(await doctorUnder(box, settings))
    expect(JSON.parse(box.read('~/.claude/remote-settings.json'))).toEqual(settings)
  })

  test('the probe overrules the forecast for a key that the client does not know', async () => {
    const box = await newMachine()
    installManaged(box)
    const report = await doctorUnder(box, { unheardOf: true })
    expect(report).toMatchObject({ ok: true, by: { sources: { status: 'warn' }, probe: { status: 'pass' } } })
  })

  test('they enable the plugin, and a hidden file neither blocks it nor has its policyHelper count', async () => {
    const box = await newMachine()
    copyPlugin(box, MANAGED_PLUGIN)
    addHelper(box, {})
    box.write(DROP_IN, { disableAllHooks: true })
    const report = await doctorUnder(box, ENTRIES)
    expect(report).toMatchObject({ ok: true, failed: [], doubts: ['sources'] })
    expect(report.by.sources.message).toMatch(
      /^In force: the server-managed settings\.\nHidden: the managed files.*\nLost .*disableAllHooks/,
    )
  })

  test('a cache of them counts for nothing under a custom base URL', async () => {
    const box = await newMachine()
    installManaged(box)
    box.write('~/.claude/remote-settings.json', { cleanupPeriodDays: 30 })
    expectHealthy(await doctor(box, ['--strict']))
  })
}, ['openssl', 'root'])

inSandbox('doctor and a policy helper', () => {
  test('without the probe it is unknown and never run; with it, the client runs it and decides', async () => {
    const box = await newMachine()
    copyPlugin(box, MANAGED_PLUGIN)
    addHelper(box, ENTRIES)
    const foretold = await doctor(box, ['--no-probe'])
    expect(foretold.doubts).toEqual(expect.arrayContaining(['sources', 'installed', 'allowed']))
    expect(box.exists('/tmp/helper-ran')).toBe(false)
    expectHealthy(await doctor(box, ['--strict']))
  })
}, ['root'])

inSandbox("doctor's report", () => {
  test('names no person, project, server or secret, even when much is wrong', async () => {
    const box = await newMachine({ home: '/home/jdoe' })
    const login = logIn(box, 'enterprise')
    box.write('~/.claude.json', { oauthAccount: { emailAddress: 'jdoe@acme.test', organizationName: 'Acme' } })
    installForUser(box, { env: { TOKEN: 'hunter2' }, ...withOptions({ viewer: 'acme-host', threshold: 'hunter2' }) })
    const source = { source: 'git', url: 'https://bot:hunter2@git.acme.test/plugins.git' }
    installManaged(box, { ...declaring(source), strictKnownMarketplaces: [], blockedMarketplaces: [source] })
    box.write('~/acme-app/.claude/settings.json', { env: { AUTO_HANDOFF_DISABLE: '1' } })
    const { stdout, stderr } = await box.carryover(['doctor'], { ...login, cwd: '/home/jdoe/acme-app' })
    expect(stdout).toMatch(/strictKnownMarketplaces.*blockedMarketplaces.*threshold.*AUTO_HANDOFF_DISABLE/s)
    expect(stdout + stderr).not.toMatch(/jdoe|acme|hunter2|made-up/i)
  })
})
