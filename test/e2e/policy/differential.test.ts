import { rmSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nodeHost } from '../../../platforms/node/host.ts'
import { clientOf } from '../../../src/policy/client.ts'
import { installStatusOf } from '../../../src/policy/install-status.ts'
import { loginOf } from '../../../src/policy/login.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { copyPlugin, ID, installForUser, MANAGED, MANAGED_PLUGIN, SETTINGS } from '../../harness/policies.ts'
import { policyFolder } from './policy-folders.ts'

const RUNS = Number(process.env.POLICY_RUNS ?? 40)

// A mod's tier does not depend on its code, and a small one loads in half the time.
const MODULE = "export function register(on) { on('session.compact', ($, e, next) => next(e)) }"

async function predicted(box) {
  const image = nodeHost({ root: box.path('/') })
  const host = { ...image, isPrivileged: false, configFolder: `${box.home}/.claude` }
  const login = loginOf('{"loggedIn":true,"authMethod":"api_key"}')
  const findings = await diagnose(host, 'auto', { client: clientOf(VERSIONS[0]), login })
  if (findings.broken.length > 0) return 'does not start'
  const { source, isEnabled, blockers, tier } = installStatusOf(findings)
  return `guard ${findings.guard.state}, ${source && isEnabled && blockers.length === 0 ? `tier ${tier}` : 'not loaded'}`
}

// Read apart from doctor's own reader, so that a fault there cannot hide one here.
async function logged(box) {
  const { code } = await box.claude(['-p', '/cost', '--no-session-persistence', '--debug-file', '/tmp/log'])
  if (code !== 0) return 'does not start'
  const log = box.read('/tmp/log')
  const tier = new RegExp(`hooks module ${ID} loaded .*tier (\\w+)`).exec(log)?.[1]
  const isAdmitted = /plugin\.register: carryover .*: admitted/.test(log)
  const guard = /sec-default@builtin not seated/.test(log) ? 'unseated' : 'seated'
  return `guard ${guard}, ${tier && isAdmitted ? `tier ${tier}` : 'not loaded'}`
}

inSandbox('the model of managed settings', () => {
  test.each(VERSIONS)(
    'foretells the tier and the guard that %s logs, for generated policy folders',
    async (client) => {
      const box = await newMachine({ client })
      const outcomes = new Set()
      const property = fc.asyncProperty(policyFolder, async ({ files, user }) => {
        for (const path of [MANAGED, '~/.claude', '/tmp/log']) rmSync(box.path(path), { recursive: true, force: true })
        copyPlugin(box, MANAGED_PLUGIN)
        installForUser(box, user ?? {})
        for (const folder of [MANAGED_PLUGIN, '~/.claude/carryover/marketplace'])
          box.write(`${folder}/hooks/register.js`, MODULE)
        if (!user) rmSync(box.path(SETTINGS))
        for (const { name, bytes } of files) box.write(`${MANAGED}/${name}`, bytes)
        const prediction = await predicted(box)
        expect(await logged(box)).toBe(prediction)
        outcomes.add(prediction)
      })
      await fc.assert(property, { numRuns: RUNS, seed: fc.readConfigureGlobal().seed + VERSIONS.indexOf(client) })
      expect(outcomes.size, 'the generator must reach many kinds of machine').toBeGreaterThanOrEqual(5)
    },
    RUNS * 3000,
  )
})
