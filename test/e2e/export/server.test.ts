import { expect, test } from 'vitest'
import { exportTo } from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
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
      const underPolicy = { api: box.api, claude: (args) => run(['claude', ...args]) }
      expect(await handsOff(underPolicy)).toBe(true)
      expect(JSON.parse((await run(['carryover', 'doctor', '--json'])).stdout).ok).toBe(true)

      const manifest = 'out/marketplace/.claude-plugin/plugin.json'
      box.write(manifest, { ...JSON.parse(box.read(manifest)), version: '99.0.0' })
      await box.sh(`cd out/marketplace && git commit -am Upgrade && git push ${URL} HEAD:refs/heads/main`)
      const update = /^ {4}claude plugin .*/m.exec(box.read('out/README.md'))[0]
      expect(await run(['sh', '-c', update])).toMatchObject({ code: 0, stdout: expect.not.stringContaining('99.0.0') })
      await box.sh(`cd out/marketplace && git push ${URL} stable`)
      expect(await run(['sh', '-c', update])).toMatchObject({ code: 0, stdout: expect.stringContaining('99.0.0') })
      expect(await handsOff(underPolicy)).toBe(true)
    },
  )
}, ['git', 'openssl'])
