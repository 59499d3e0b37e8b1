import { rmSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nodeHost } from '../../../platforms/node/host.ts'
import { clientOf } from '../../../src/policy/client.ts'
import { explanationOf } from '../../../src/policy/explain.ts'
import { installStatusOf } from '../../../src/policy/install-status.ts'
import { loginOf } from '../../../src/policy/login.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { serverPolicy } from '../../harness/organization.ts'
import { copyPlugin, ID, installForUser, MANAGED, MANAGED_PLUGIN, POLICY, SETTINGS } from '../../harness/policies.ts'
import { policyFolder } from './policy-folders.ts'

const RUNS = Number(process.env.POLICY_RUNS ?? 40)

// A mod's tier does not depend on its code, and a small one loads in half the time.
const MODULE = "export function register(on) { on('session.compact', ($, e, next) => next(e)) }"

const SESSION = 'claude -p --input-format stream-json --output-format stream-json --verbose --no-session-persistence'
const line = (message) => `${JSON.stringify(message)}\n`
const ASK = line({ type: 'control_request', request_id: '1', request: { subtype: 'get_settings' } })
const COST = line({ type: 'user', message: { role: 'user', content: '/cost' } })

/** Every scalar and list item by its path, so that neither order nor empty objects count. */
function facts(value, path = '') {
  if (Array.isArray(value)) return [`${path} is a list`, ...value.map((item) => `${path} has ${facts(item).join()}`)]
  if (value && typeof value === 'object')
    return Object.entries(value)
      .flatMap(([key, inner]) => facts(inner, `${path}.${key}`))
      .sort()
  return [`${path} = ${/^\.(?:env|pluginConfigs)\./.test(path) && typeof value === 'string' ? 'a text' : value}`]
}

const factSet = (list) =>
  [...new Set(list)].filter((fact) => !/^\.(?:managedSourcesBehavior|wslInherits)/.test(fact)).sort()

const explained = ({ values }) => factSet(values.flatMap(({ key, value }) => facts(value, `.${key}`)))

function policyIn(stdout) {
  const { sources } = JSON.parse(stdout.split('\n').find((one) => one.includes('control_response'))).response.response
  return factSet(facts(sources.find(({ source }) => source === 'policySettings')?.settings ?? {}))
}

async function predicted(box) {
  const image = nodeHost({ root: box.path('/') })
  const host = { ...image, isPrivileged: false, configFolder: `${box.home}/.claude` }
  const login = loginOf('{"loggedIn":true,"authMethod":"api_key"}')
  const findings = await diagnose(host, 'auto', { client: clientOf(VERSIONS[0]), login })
  if (findings.broken.length > 0) return { outcome: 'does not start' }
  const { source, isEnabled, blockers, tier } = installStatusOf(findings)
  const explanation = explanationOf(findings, { complaints: [], unknownKeys: [], unchecked: [], notes: [] })
  for (const { key, value, file } of explanation.values.flatMap(
    (one) => one.items?.map((item) => ({ ...one, ...item })) ?? one,
  )) {
    if (!/^(?:permissions|sandbox|cleanup|fallback)/.test(key)) continue
    expect(JSON.stringify(findings.layers.find(({ place }) => place === file).settings), key).toContain(
      JSON.stringify(value),
    )
  }
  const loads = source && isEnabled && blockers.length === 0
  return {
    outcome: `guard ${findings.guard.state}, ${loads ? `tier ${tier}` : 'not loaded'}`,
    policy: explained(explanation),
  }
}

// Read apart from doctor's own reader, so that a fault there cannot hide one here.
async function observed(box) {
  const { code, stdout } = await box.run([...SESSION.split(' '), '--debug-file', '/tmp/log'], { input: ASK + COST })
  if (code !== 0) return { outcome: 'does not start' }
  const log = box.read('/tmp/log')
  const tier = new RegExp(`hooks module ${ID} loaded .*tier (\\w+)`).exec(log)?.[1]
  const isAdmitted = /plugin\.register: carryover .*: admitted/.test(log)
  const guard = /sec-default@builtin not seated/.test(log) ? 'unseated' : 'seated'
  return { outcome: `guard ${guard}, ${tier && isAdmitted ? `tier ${tier}` : 'not loaded'}`, policy: policyIn(stdout) }
}

inSandbox('the model of managed settings', () => {
  test.each(VERSIONS)(
    'foretells the tier, the guard and the policy in force that %s reports, for generated policy folders',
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
        expect(await observed(box)).toEqual(prediction)
        outcomes.add(prediction.outcome)
      })
      await fc.assert(property, {
        numRuns: RUNS,
        seed: fc.readConfigureGlobal().seed + VERSIONS.indexOf(client),
        endOnFailure: true,
      })
      expect(outcomes.size, 'the generator must reach many kinds of machine').toBeGreaterThanOrEqual(5)
    },
    RUNS * 3000,
  )
})

inSandbox('policy explain under server-managed settings', () => {
  const FILE = {
    permissions: {
      deny: ['Read(a)', 'Read(b)'],
      allow: ['Read(c)'],
      defaultMode: 'plan',
      disableBypassPermissionsMode: 'disable',
    },
    cleanupPeriodDays: 7,
    model: 'haiku',
    availableModels: ['haiku'],
    allowedMcpServers: [{ serverName: 'low' }],
    allowedHttpHookUrls: ['https://low.test/*'],
    fallbackModel: ['haiku'],
    allowManagedPermissionRulesOnly: true,
    disableSideloadFlags: true,
    sandbox: { enabled: true, allowUnsandboxedCommands: false, network: { allowedDomains: ['low.test'] } },
  }
  const SERVER = {
    permissions: { deny: ['Read(b)', 'Read(d)'] },
    cleanupPeriodDays: 30,
    availableModels: ['sonnet'],
    allowedMcpServers: [{ serverName: 'high' }],
    allowedHttpHookUrls: ['https://high.test/*'],
    fallbackModel: ['sonnet'],
    allowManagedPermissionRulesOnly: false,
    disableSideloadFlags: false,
    sandbox: { enabled: false, allowUnsandboxedCommands: true, network: { allowedDomains: ['high.test'] } },
  }

  test.each([
    ['hide the files', SERVER],
    ['merge with the files', { ...SERVER, managedSourcesBehavior: 'merge' }],
  ])('agrees with the client where they %s', async (_, settings) => {
    const box = await newMachine()
    box.write(POLICY, FILE)
    const run = await serverPolicy(box, settings)
    await run(SESSION.split(' '), { input: COST })
    const [client, ours] = await Promise.all([
      run(SESSION.split(' '), { input: ASK }),
      run(['carryover', 'policy', 'explain', '--json']),
    ])
    expect(policyIn(client.stdout)).toContain('.cleanupPeriodDays = 30')
    expect(explained(JSON.parse(ours.stdout))).toEqual(policyIn(client.stdout))
  })
}, ['openssl', 'root'])
