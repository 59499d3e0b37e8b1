import { expect, test } from 'vitest'
import { inSandbox, newMachine } from '../../harness/index.ts'
import {
  copyPlugin,
  declaring,
  directory,
  ENABLED,
  ID,
  installForUser,
  installManaged,
  SETTINGS,
} from '../../harness/policies.ts'
import { doctor, expectFailure, expectHealthy } from './reports.ts'

inSandbox('doctor beyond the usual machine', () => {
  test("a project's install counts, and its code runs only once the user has accepted the marketplace", async () => {
    const box = await newMachine()
    copyPlugin(box, '/project/vendor')
    box.write('.claude/settings.json', { ...declaring(directory('/project/vendor')), ...ENABLED })
    expect(await doctor(box)).toMatchObject({ ok: true, doubts: ['probe'] })
    expect(box.list('~/.claude/plugins')).not.toContain('known_marketplaces.json')

    await box.sh(
      `claude plugin marketplace add /project/vendor --scope project && claude plugin install ${ID} --scope project`,
    )
    const report = await doctor(box, ['--strict'])
    expectHealthy(report)
    expect(report.by.installed.message).toContain('.claude/settings.json')
  })

  test("a damaged file of the client's own is named", async () => {
    const box = await newMachine()
    installForUser(box)
    box.write('~/.claude/plugins/known_marketplaces.json', '{"a":')
    expectFailure(await doctor(box), 'client-files', 'Delete ~/.claude/plugins/known_marketplaces.json')
    await box.sh('rm ~/.claude/plugins/known_marketplaces.json')
    expectHealthy(await doctor(box))
    box.write('~/.claude.json', '{"a":')
    expectFailure(await doctor(box), 'client-files', '~/.claude.json ends too early', 'backups')
  })

  test('under a second home the cause is named, and setup there leaves the first home working', async () => {
    const box = await newMachine()
    await box.carryover(['setup', '--yes'])
    const second = { env: { HOME: '/var/second' }, bwrap: ['--bind', box.path('~'), '/var/second', '--tmpfs', '/home'] }
    expectFailure(await doctor(box, [], second), 'installed', 'two homes', 'carryover setup')
    expect((await box.carryover(['setup', '--yes'], second)).stdout).toContain('will be a handoff')
    expectHealthy(await doctor(box, ['--strict'], second))

    const first = await doctor(box)
    expect(first).toMatchObject({ ok: true, doubts: ['probe'] })
    expect(first.by.probe.message).toContain('two homes')
    expect(JSON.parse((await box.carryover(['setup', '--yes', '--json'])).stdout).changes).toEqual([])
    await box.carryover(['uninstall', '--yes'])
    expect(box.exists(SETTINGS)).toBe(false)
  })

  test("a gateway's cached settings hide the files, and the fix names the gateway", async () => {
    const box = await newMachine()
    installManaged(box)
    box.write('~/.claude/remote-settings.json', { cleanupPeriodDays: 30 })
    const env = { CLAUDE_CODE_USE_GATEWAY: '1', ANTHROPIC_AUTH_TOKEN: 'made-up', ANTHROPIC_API_KEY: undefined }
    const report = await doctor(box, ['--no-probe'], { env })
    expectFailure(report, 'sources', 'adds the entries to the managed settings that the Claude apps gateway serves')
  })
}, ['root'])
