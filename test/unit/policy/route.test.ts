import { describe, expect, test } from 'vitest'
import { diagnose } from '../../../src/policy/route.ts'
import { DROP_INS, directory, ENABLED, ENTRIES, MANAGED, MANAGED_PLUGIN, POLICY } from '../../harness/policies.ts'
import { API_KEY, hostWith, planOf, printed } from './hosts.ts'

const CACHE = '/home/dev/.claude/remote-settings.json'
const SOME = { cleanupPeriodDays: 30 }
const HELPER = { policyHelper: { path: '/opt/helper' } }
const on = (machine, scope, known) => diagnose(hostWith('linux', machine), scope, known)

describe('setup takes the least privileged route that works', () => {
  test.each([
    ['no policy', {}, 'user'],
    ['no policy, as root', { isPrivileged: true }, 'user'],
    ['empty files', { files: { [POLICY]: '{}', [`${DROP_INS}/a.json`]: '' } }, 'user'],
    ['a policy that leaves the guard out', { files: { [POLICY]: { prependPlugins: [] } } }, 'user'],
    [
      "one that also stops users' mods",
      { files: { [POLICY]: { prependPlugins: [], allowManagedHooksOnly: true } } },
      'sudo',
    ],
    ['one that also has our entries', { files: { [POLICY]: { prependPlugins: [], ...ENTRIES } } }, 'sudo'],
    [
      "one that enables and lists the user's own folder",
      {
        files: {
          [POLICY]: { ...ENABLED, strictKnownMarketplaces: [directory('/home/dev/.claude/carryover/marketplace')] },
        },
      },
      'user',
    ],
    ['a local policy', { files: { [POLICY]: SOME } }, 'sudo'],
    ['a local policy, as root', { files: { [POLICY]: SOME }, isPrivileged: true }, 'managed'],
    ['a managed MCP file alone', { files: { [`${MANAGED}/managed-mcp.json`]: '{}' } }, 'sudo'],
    ['a Pro login', { login: planOf('pro') }, 'user'],
    ['a Team login', { login: planOf('team') }, 'admin'],
    [
      'an Enterprise login, as root',
      { login: planOf('enterprise'), files: { [POLICY]: SOME }, isPrivileged: true },
      'admin',
    ],
    [
      'a Team login and our entries, as root',
      { login: planOf('team'), files: { [POLICY]: ENTRIES }, isPrivileged: true },
      'managed',
    ],
    ['a server policy', { files: { [CACHE]: SOME } }, 'admin'],
    ['an empty server cache', { files: { [CACHE]: {} } }, 'user'],
    [
      'a server cache under a custom base URL',
      { files: { [CACHE]: SOME }, env: { ANTHROPIC_BASE_URL: 'https://proxy' } },
      'user',
    ],
    ['a server cache under Bedrock', { files: { [CACHE]: SOME }, env: { CLAUDE_CODE_USE_BEDROCK: '1' } }, 'user'],
    [
      'a server cache under apiKeyHelper',
      { files: { [CACHE]: SOME }, login: { ...API_KEY, apiKeySource: 'apiKeyHelper' } },
      'user',
    ],
    ['a server cache left behind under a Max login', { files: { [CACHE]: SOME }, login: planOf('max') }, 'user'],
    ['a policy helper', { files: { [POLICY]: HELPER }, isPrivileged: true }, 'admin'],
  ])('with %s', async (_, machine, route) => {
    expect(await on(machine)).toMatchObject({ route, refusal: undefined })
  })

  test('a policy key that no local file has shows an organization', async () => {
    const machine = { files: { [POLICY]: SOME } }
    expect(await on(machine, 'auto', { policy: SOME })).toMatchObject({ route: 'sudo' })
    expect(await on(machine, 'auto', { policy: { model: 'opus' } })).toMatchObject({
      route: 'admin',
      isOrganization: true,
    })
  })

  test('an unknown plan is routed by what the machine shows, and said to be unknown', async () => {
    const diagnosis = await on({ login: planOf(null) })
    expect(diagnosis).toMatchObject({
      route: 'user',
      guard: { state: 'unknown' },
      unknowns: [expect.stringMatching(/plan .* unknown/)],
    })
  })

  test('an organization that has enabled the plugin is asked for nothing', async () => {
    expect(await on({ files: { [CACHE]: ENTRIES } })).toMatchObject({ route: 'admin', isEnabledByPolicy: true })
  })

  test("an organization's blocker goes into the request rather than stopping it", async () => {
    const { refusal, blockers } = await on({ files: { [CACHE]: { strictKnownMarketplaces: [] } } })
    expect(refusal).toBeUndefined()
    expect(blockers).toMatchObject([{ entry: { strictKnownMarketplaces: [directory(MANAGED_PLUGIN)] } }])
  })

  test('--scope managed says when it would seat the guard, and --scope user when the guard is in the way', async () => {
    expect(await on({ isPrivileged: true }, 'managed')).toMatchObject({ route: 'managed', wouldSeatGuard: true })
    expect(await on({ files: { [POLICY]: SOME } }, 'managed')).toMatchObject({ route: 'sudo', wouldSeatGuard: false })
    expect(await on({ files: { [POLICY]: SOME } }, 'user')).toMatchObject({
      route: 'user',
      why: expect.stringContaining('stays built in'),
    })
  })
})

describe('setup is refused', () => {
  test.each([
    ['without a client', { commands: { 'claude --version': undefined } }, 'auto', 'not found'],
    [
      'with an old client',
      { commands: { 'claude --version': printed('2.1.336 (Claude Code)') } },
      'auto',
      '2.1.336 is too old',
    ],
    ['by a broken file', { files: { [POLICY]: '{\n"a": 1,\n}' } }, 'user', `${POLICY} has a trailing comma on line 2`],
    ['by a blocker', { files: { [POLICY]: { disableAllHooks: true } } }, 'auto', `disableAllHooks in ${POLICY}`],
    [
      'by an alias beside a null key',
      { files: { [POLICY]: { strictKnownMarketplaces: null, allowedMarketplaces: [] } } },
      'auto',
      'allowedMarketplaces',
    ],
    ['where the server would hide the file', { files: { [CACHE]: SOME } }, 'managed', 'hidden by the server-managed'],
    ['where a helper would replace it', { files: { [POLICY]: HELPER } }, 'managed', 'policyHelper'],
  ])('%s', async (_, machine, scope, cause) => {
    expect((await on(machine, scope)).refusal?.cause).toContain(cause)
  })

  test('but not where the server asks for its policy to be merged with the files', async () => {
    const files = { [CACHE]: { ...SOME, managedSourcesBehavior: 'merge' } }
    expect(await on({ files }, 'managed')).toMatchObject({ route: 'sudo', refusal: undefined })
  })
})

describe('detection', () => {
  test('does not count a policyHelper in a file that a higher source hides', async () => {
    const diagnosis = await on({ files: { [CACHE]: SOME, [POLICY]: HELPER } })
    expect(diagnosis).toMatchObject({ helperPlace: undefined, hidden: [{ kind: 'files' }], guard: { state: 'seated' } })
  })

  test('reads no credential, and keeps nothing that names the account', async () => {
    const files = { '/home/dev/.claude/.credentials.json': {}, '/home/dev/.claude.json': {} }
    const host = hostWith('linux', { files, login: { ...planOf('team'), email: 'a@acme.test', orgName: 'Acme' } })
    expect(JSON.stringify(await diagnose(host))).not.toMatch(/acme/i)
    expect(host.seen.filter((path) => path in files)).toEqual([])
  })
})
