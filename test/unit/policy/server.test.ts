import { expect, test, vi } from 'vitest'
import { run } from '../../../src/cli/policy/explain.ts'
import { hostFor } from '../../../src/cli/shared-flags.ts'
import { installed } from '../../../src/doctor/checks/installed.ts'
import { sources } from '../../../src/doctor/checks/sources.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { ENTRIES, POLICY } from '../../harness/policies.ts'
import { hostWith, planOf } from './hosts.ts'

vi.mock('../../../src/cli/shared-flags.ts')

const CACHE = '/home/dev/.claude/remote-settings.json'
const SOME = { cleanupPeriodDays: 30 }
const TEAM = planOf('team')

/** What the client prints for a sign-in and for a token alike. */
const GATEWAY = { loggedIn: true, authMethod: 'third_party', apiProvider: 'gateway' }
const TOKEN = { CLAUDE_CODE_USE_GATEWAY: '1', ANTHROPIC_BASE_URL: 'https://gateway.test', ANTHROPIC_AUTH_TOKEN: 'a' }

const doctorOn = async (machine) => sources.run({ diagnosis: await diagnose(hostWith('linux', machine)) })

async function explain(machine, key) {
  vi.mocked(hostFor).mockReturnValue(hostWith('linux', machine))
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  await run(key, {})
  const [text] = log.mock.lastCall
  log.mockRestore()
  return text
}

test.each([
  ['a Team login', TEAM],
  ['a sign-in to a gateway', GATEWAY],
])('with %s and no cache, the server-managed settings are unknown', async (_, login) => {
  expect(await explain({ login })).toMatch(/^Unknown: the server-managed settings\n\nNo other source sets anything/)
  expect(await explain({ login, files: { [POLICY]: SOME } }, 'model')).toMatch(
    /In force, unless they hide it: the managed files.*No other source sets model.*consent/s,
  )
  expect(await doctorOn({ login })).toMatchObject({
    status: 'unknown',
    message: expect.stringMatching(/^The server-managed settings are unknown/),
  })
})

test.each([
  ['a Max login', { login: planOf('max') }],
  ['a custom base URL', { env: { ANTHROPIC_BASE_URL: 'https://proxy.test' } }],
  ['a token for a gateway', { login: GATEWAY, env: TOKEN }],
])('with %s there are none, cached or not', async (_, machine) => {
  for (const files of [{}, { [CACHE]: SOME }]) {
    expect(await explain({ ...machine, files })).toBe('No managed policy was found.')
    expect(await diagnose(hostWith('linux', { ...machine, files }))).toMatchObject({ route: 'user' })
  }
})

test('even an empty cache may be older than settings that await consent', async () => {
  expect(await explain({ login: TEAM, files: { [CACHE]: {} } })).toMatch(/^No managed policy.*last saved.*consent/s)
})

test.each(Object.keys(TOKEN))("without %s, a gateway's cached settings hide the files", async (name) => {
  const files = { [CACHE]: SOME, [POLICY]: ENTRIES }
  expect(await doctorOn({ login: GATEWAY, env: { ...TOKEN, [name]: undefined }, files })).toMatchObject({
    status: 'fail',
    fix: expect.stringContaining('adds the entries to the managed settings that the Claude apps gateway serves'),
  })
})

test('doctor asks for no setup where unknown settings may be what loads the plugin', async () => {
  const diagnosis = await diagnose(hostWith('linux', { login: TEAM }))
  const exam = { diagnosis, plugin: diagnosis.plugin, install: {} }
  expect((await installed.run({ ...exam, probe: { verdict: 'reaches' } })).status).toBe('skip')
  expect((await installed.run(exam)).status).toBe('fail')
})
