import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import { exportTo } from '../../harness/fleet.ts'
import { bash, FULL, fillUp, gate, handoffIn, inSandbox, newMachine, say, VERSIONS } from '../../harness/index.ts'
import { serverPolicy } from '../../harness/organization.ts'

const URL = 'file:///home/dev/marketplace.git'

inSandbox('the exported server-managed settings', () => {
  test.each(VERSIONS)(
    'give a new user the handoff on %s from a git URL, and an upgrade once it reaches the ref',
    async (client) => {
      const box = await newMachine({ client })
      box.write('console.json', { permissions: { deny: ['WebFetch'] } })
      box.write('~/.gitconfig', '[user]\nname = IT\nemail = it@example.com\n')
      await exportTo(box, 'out', 'server', '--merge', 'console.json', '--source', URL, '--ref', 'stable')
      const pushAsThePageSays = /(?<=\n\n) {4}cd marketplace\n(?: {4}\S.*\n)+/.exec(box.read('out/README.md'))[0]
      expect(
        (await box.sh(`set -e; git init --bare -b main ~/marketplace.git; cd out\n${pushAsThePageSays}`)).code,
      ).toBe(0)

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
      expect([ok, checks.find(({ id }) => id === 'installed')]).toMatchObject([
        true,
        { status: 'pass', message: expect.stringContaining('summary request') },
      ])

      const manifest = 'out/marketplace/.claude-plugin/plugin.json'
      box.write(manifest, { ...JSON.parse(box.read(manifest)), version: '99.0.0' })
      await box.sh(`cd out/marketplace && git commit -am Upgrade && git push ${URL} HEAD:refs/heads/main`)
      const update = /^ {4}claude plugin .*/m.exec(box.read('out/README.md'))[0]
      expect(await run(['sh', '-c', update])).toMatchObject({ code: 0, stdout: expect.not.stringContaining('99.0.0') })
      await box.sh(`cd out/marketplace && git push ${URL} stable`)
      expect(await run(['sh', '-c', update])).toMatchObject({ code: 0, stdout: expect.stringContaining('99.0.0') })
      await expectHandoff()
    },
  )
}, ['git', 'openssl'])
