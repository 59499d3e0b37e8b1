import { readFileSync, renameSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { inSandbox, newMachine, openTerminal, VERSIONS } from '../../harness/index.ts'
import {
  copyPlugin,
  DROP_INS,
  declaring,
  directory,
  ENABLED,
  installForUser,
  installManaged,
  MANAGED_PLUGIN,
  POLICY,
  SETTINGS,
  withOptions,
} from '../../harness/policies.ts'
import { doctor, expectFailure, expectHealthy } from './reports.ts'

inSandbox('doctor on a healthy machine', () => {
  test.each(VERSIONS)(
    'finds nothing wrong with a user install on %s, asks no model and changes no setting',
    async (client) => {
      const box = await newMachine({ client })
      installForUser(box, withOptions({ keepDays: 7 }))
      const before = [box.read(SETTINGS), box.list('~/.claude/carryover')]
      const report = await doctor(box, ['--strict'])
      expectHealthy(report)
      expect(report.by.probe.message).toContain('user tier')
      expect(box.api.requests).toEqual([])
      expect([box.read(SETTINGS), box.list('~/.claude/carryover')]).toEqual(before)
      expect(box.list('/project')).toEqual([])
    },
  )

  test.each([
    ['leaves the guard out', { prependPlugins: [] }],
    [
      'enables it and lists its very source',
      { ...ENABLED, strictKnownMarketplaces: [directory('/home/dev/.claude/carryover/marketplace')] },
    ],
  ])('accepts a user install under a policy that %s', async (_, policy) => {
    const box = await newMachine()
    installForUser(box)
    box.write(POLICY, policy)
    expectHealthy(await doctor(box, ['--strict']))
  })

  test("runs none of the project's hooks", async () => {
    const box = await newMachine()
    installForUser(box)
    box.write('.claude/settings.json', {
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch /tmp/ran' }] }] },
    })
    expectHealthy(await doctor(box))
    expect(box.exists('/tmp/ran')).toBe(false)
  })

  test('follows CLAUDE_CONFIG_DIR and a linked UTF-16 settings file, in a home with spaces and accents', async () => {
    const box = await newMachine({ home: '/home/Zoë Müller' })
    const config = `${box.home}/my config`
    installForUser(box, {}, config)
    box.write('~/dotfiles/claude.json', Buffer.from(`\ufeff${box.read(`${config}/settings.json`)}`, 'utf16le'))
    symlinkSync(`${box.home}/dotfiles/claude.json`, box.path('/tmp/link'))
    renameSync(box.path('/tmp/link'), box.path(`${config}/settings.json`))
    const report = await doctor(box, ['--strict'], { env: { CLAUDE_CONFIG_DIR: config } })
    expectHealthy(report)
    expect(report.by.installed.message).toContain('~/my config/settings.json')
  })

  test('leaves a new home as it was without the probe, and says that nothing was proved', async () => {
    const box = await newMachine()
    installForUser(box)
    const before = [box.list('~'), box.list('/tmp').filter((name) => name.startsWith('carryover'))]
    const report = await doctor(box, ['--no-probe', '--strict'])
    expectHealthy(report)
    expect(report.by.probe.status).toBe('skip')
    expect([box.list('~'), box.list('/tmp').filter((name) => name.startsWith('carryover'))]).toEqual(before)
  })
})

inSandbox('doctor on a healthy managed machine', () => {
  test.each(VERSIONS)('is not misled on %s by locks that only stop users', async (client) => {
    const box = await newMachine({ client })
    installManaged(box, {
      allowManagedHooksOnly: true,
      disableSideloadFlags: true,
      strictKnownMarketplaces: [{ source: 'pathPattern', pathPattern: '^/etc/claude-code/' }],
    })
    box.write(SETTINGS, { disableAllHooks: true, enabledPlugins: { 'carryover@carryover': false } })
    const report = await doctor(box, ['--strict'])
    expectHealthy(report)
    expect(report.by.probe.message).toContain('append tier')
  })

  test('accepts the prepend tier, which the plugin gets without appendPlugins', async () => {
    const box = await newMachine()
    copyPlugin(box, MANAGED_PLUGIN)
    box.write(POLICY, { ...declaring(directory(MANAGED_PLUGIN)), ...ENABLED })
    const report = await doctor(box, ['--strict'])
    expectHealthy(report)
    expect(report.by.probe.message).toContain('prepend tier')
  })

  test('recognises what the exported script installs, which has no receipt', async () => {
    const box = await newMachine()
    await box.carryover(['export', 'script', '--out', '/tmp/out'])
    const script = box.list('/tmp/out').find((name) => /^(?:install|carryover)\.sh$/.test(name))
    expect(await box.run(['sh', `/tmp/out/${script}`], { as: 'root' })).toMatchObject({ code: 0 })
    const report = await doctor(box, ['--strict'])
    expectHealthy(report)
    expect(report.by['plugin-files'].message).toContain('script export')
    expect(report.by.installed.message).toContain(DROP_INS)
  })

  test("probes as the real user under sudo, and leaves nothing of root's in their home", async () => {
    const box = await newMachine()
    installForUser(box)
    const sudo = { as: 'root', env: { SUDO_USER: 'dev', SUDO_UID: '1000', SUDO_GID: '1000' } }
    expectHealthy(await doctor(box, ['--strict'], sudo))
    expect((await box.sh('find /home/dev -user root', { as: 'root' })).stdout).toBe('')
    expect(box.list('/root')).toEqual([])
  })
}, ['root'])

inSandbox('doctor with a git marketplace', () => {
  test("checks the client's own copy, once there is one", async () => {
    const box = await newMachine()
    copyPlugin(box, '~/plugins')
    await box.sh('cd ~/plugins && git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm Add')
    installManaged(box, declaring({ source: 'git', url: 'file:///home/dev/plugins' }))
    expect((await doctor(box, ['--no-probe'])).by['plugin-files'].status).toBe('unknown')
    expectHealthy(await doctor(box, ['--strict']))

    const copy = box.list('~/.claude/plugins/cache').find((name) => name.endsWith('register.js'))
    box.write(`~/.claude/plugins/cache/${copy}`, `${readFileSync('dist/plugin/hooks/register.js')}// changed`)
    expectFailure(await doctor(box, ['--no-probe']), 'plugin-files', 'altered', 'marketplace update')
  })
}, ['git'])

inSandbox('doctor in a terminal', () => {
  test.each([
    ['colours the statuses', {}, true],
    ['honours NO_COLOR', { NO_COLOR: '1' }, false],
  ])('fits 80 columns and %s', async (_, env, hasColour) => {
    const box = await newMachine()
    box.write(POLICY, { model: 'opus' })
    const terminal = await openTerminal(box, ['carryover', 'doctor', '--no-probe'], { columns: 80, env })
    const screen = await terminal.sees('[exit 1]')
    expect(screen).toMatch(/fail +installed +Carryover is not installed/)
    expect(screen.split('\n').filter((line) => line.trimEnd().length > 80)).toEqual([])
    expect((await terminal.screen('-e')).includes('\x1b[31m')).toBe(hasColour)
  })
}, ['tmux'])
