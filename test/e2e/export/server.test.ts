import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import { exportTo } from '../../harness/fleet.ts'
import { bash, FULL, fillUp, gate, handoffIn, inSandbox, newMachine, say, VERSIONS } from '../../harness/index.ts'
import { serverPolicy } from '../../harness/organization.ts'
import { BUILT_PLUGIN, putExport } from '../../harness/rollouts.ts'

const URL = 'file:///home/dev/marketplace.git'

inSandbox('the exported server-managed settings', () => {
  test.each(VERSIONS)(
    'give a new user the handoff on %s from a git URL, and an upgrade once it reaches the ref',
    async (client) => {
      const box = await newMachine({ client })
      box.write('console.json', { permissions: { deny: ['WebFetch'] } })
      box.write('~/.gitconfig', '[user]\nname = IT\nemail = it@example.com\n')
      await exportTo(box, 'out', 'server', '--merge', 'console.json', '--source', URL, '--ref', 'stable')
      const [push] = /(?<=^ {4}).* push .*/m.exec(box.read('out/README.md'))
      // From the wrong folder nothing happens, though it has a marketplace of its own.
      box.write('marketplace/.env', 'TOKEN=secret')
      await box.sh(`git init --bare -b main ~/marketplace.git\n${push}`)
      expect(
        ['.git', 'marketplace/.git', '~/marketplace.git/refs/heads/stable'].filter((path) => box.exists(path)),
      ).toEqual([])
      box.write('out/marketplace/commands/stray.md', '')
      for (const _ of [1, 2]) expect((await box.sh(`cd out\n${push}`)).code).toBe(0)
      expect(box.exists('out/marketplace/.git')).toBe(false)
      const pushed = await box.sh('git -C ~/marketplace.git ls-tree -r --name-only stable')
      expect(pushed.stdout.trim().split('\n').sort()).toEqual(['.gitattributes', ...BUILT_PLUGIN.files.keys()].sort())

      const policy = JSON.parse(box.read('out/managed-settings.json'))
      expect(policy.permissions).toEqual({ deny: ['WebFetch'] })
      expect(policy.extraKnownMarketplaces.carryover).toEqual({
        source: { source: 'git', url: URL, ref: 'stable' },
        autoUpdate: true,
      })
      const run = await serverPolicy(box, policy)
      // The client does not show this plugin its requests, so the model is asked for a line in the summary's place.
      const expectHandoff = async () => {
        const forked = gate()
        box.api.requests.length = 0
        box.api.script('fork', () => void forked.open() ?? say(BRIEF))
        box.api.story(...fillUp(210_000), bash('true', { tokens: FULL, after: forked.opened }), say('Finished.'))
        expect((await run(['claude', '-p', 'Do the long task.', '--allowedTools', 'Bash'])).stdout).toBe('Finished.\n')
        expect(box.api.from('fork')).toHaveLength(1)
        expect(box.api.from('summary')[0].text).toMatch(
          /Answer only <summary>The handoff follows\. It is also in \S+\.md</,
        )
        expect(handoffIn(box.api.last)).toMatch(/Do the long task\.[\s\S]*The scripted goal\./)
        expect(box.read('/tmp/after')).toContain('The scripted goal.')
      }
      const PostCompact = [{ hooks: [{ type: 'command', command: 'cat > /tmp/after' }] }]
      box.write('.claude/settings.json', { hooks: { PostCompact } })
      await expectHandoff()
      const { ok, checks } = JSON.parse((await run(['carryover', 'doctor', '--json'])).stdout)
      expect(checks.find(({ id }) => id === 'plugin-files').status).toBe('pass')
      expect([ok, checks.find(({ id }) => id === 'installed')]).toMatchObject([
        true,
        { status: 'pass', message: expect.stringContaining('summary request') },
      ])

      // A change that keeps its version.
      const changed = { ...BUILT_PLUGIN, files: new Map([...BUILT_PLUGIN.files, ['NEW.md', Buffer.from('New.')]]) }
      await putExport(box, 'out', 'server', { plugin: changed })
      expect((await box.sh(`cd out\n${push.replace(/stable$/, 'stable:main')}`)).code).toBe(0)
      const update = `${/^ {4}claude plugin .*/m.exec(box.read('out/README.md'))[0]} && find ~/.claude/plugins/cache`
      expect(await run(['sh', '-c', update])).toMatchObject({ code: 0, stdout: expect.not.stringContaining('NEW.md') })
      await box.sh(`cd out\n${push}`)
      expect(await run(['sh', '-c', update])).toMatchObject({ code: 0, stdout: expect.stringContaining('NEW.md') })
      await expectHandoff()
    },
  )
}, ['git', 'openssl'])
