import { chownSync, readFileSync } from 'node:fs'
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

  test("a local install counts wherever the client reads it: in a subfolder and a worktree of the user's own", async () => {
    const box = await newMachine()
    copyPlugin(box, '/project/vendor')
    await box.sh(`git init -q && mkdir sub && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a
      git worktree add -q ~/tree && mkdir ~/tree/sub
      claude plugin marketplace add /project/vendor --scope local && claude plugin install ${ID} --scope local`)
    const seenFrom = async (folder) => {
      const { stdout, stderr } = await box.sh(
        `cd ${folder} && claude -p /cost --debug-to-stderr >/dev/null; carryover doctor --no-probe --json`,
      )
      const { status } = JSON.parse(stdout).checks.find(({ id }) => id === 'installed')
      return [stderr.includes(`hooks module ${ID} loaded`), status]
    }
    for (const folder of ['sub', '~/tree/sub']) expect(await seenFrom(folder)).toEqual([true, 'pass'])
    chownSync(box.path('.git'), 0, 0)
    expect(await seenFrom('sub')).toEqual([false, 'fail'])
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

  test('under a second home the cause is named, setup leaves the first as it is, and the fix makes both work', async () => {
    const box = await newMachine()
    await box.carryover(['setup', '--yes'])
    const second = { env: { HOME: '/var/second' }, bwrap: ['--bind', box.path('~'), '/var/second', '--tmpfs', '/home'] }
    const before = box.read(SETTINGS)
    expectFailure(await doctor(box, [], second), 'installed', 'two homes', 'ln -s')
    expect(await box.carryover(['setup', '--yes'], second)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('two homes'),
    })

    const samePath = ['--bind', box.path('~/.claude'), `${box.home}/.claude`]
    const container = {
      env: { ...second.env, CLAUDE_CONFIG_DIR: `${box.home}/.claude` },
      bwrap: [...second.bwrap, '--perms', '755', '--dir', box.home, ...samePath],
    }
    expectHealthy(await doctor(box, ['--strict'], container))

    second.bwrap.push('--symlink', '/var/second', box.home)
    expect((await box.carryover(['setup', '--yes'], second)).stdout).toContain('will be a handoff')
    expect(box.read(SETTINGS)).toBe(before)
    expectHealthy(await doctor(box, ['--strict']))
  })

  test('settings that came from another machine get a path that holds on both', async () => {
    const box = await newMachine()
    box.write(SETTINGS, { ...declaring(directory('/Users/ann/.claude/carryover/marketplace')), ...ENABLED })
    await box.carryover(['setup', '--yes'])
    expect(JSON.parse(box.read(SETTINGS))).toMatchObject(declaring(directory('~/.claude/carryover/marketplace')))
    expectHealthy(await doctor(box, ['--strict']))
  })

  test("the manual's Dockerfile step installs with no client, and a user of the image gets the hook", async () => {
    const box = await newMachine()
    const [, step] = /^RUN (carryover .*)/m.exec(readFileSync('docs/containers.md', 'utf8'))
    expect(await box.sh(step, { as: 'root', env: { PATH: '/bench/bin:/opt/runtime:/usr/bin' } })).toMatchObject({
      code: 0,
    })
    const report = await doctor(box, ['--strict'])
    expectHealthy(report)
    expect(report.by.probe.message).toContain('append tier')
  })

  test('with a token for a gateway and no sign-in, cached settings hide nothing', async () => {
    const box = await newMachine()
    installManaged(box)
    box.write('~/.claude/remote-settings.json', { cleanupPeriodDays: 30 })
    const env = { CLAUDE_CODE_USE_GATEWAY: '1', ANTHROPIC_AUTH_TOKEN: 'made-up', ANTHROPIC_API_KEY: undefined }
    const report = await doctor(box, ['--strict'], { env })
    expectHealthy(report)
    expect(report.by.login.message).toContain('a token for a gateway')
  })
}, ['root', 'git'])
