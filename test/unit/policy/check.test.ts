import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { client } from '../../../src/doctor/checks/client.ts'
import { parsePolicyFile } from '../../../src/export/existing/parse.ts'
import { checkPolicy } from '../../../src/policy/check/check.ts'
import { explainPolicy } from '../../../src/policy/explain.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { shown } from '../../../src/policy/secrets.ts'
import { DROP_INS, POLICY } from '../../harness/policies.ts'
import { hostWith, printed } from './hosts.ts'

const NO_CLIENT = { commands: { 'claude --version': undefined } }

async function check(...contents) {
  const bytesOf = (one) =>
    one instanceof Uint8Array ? one : Buffer.from(typeof one === 'string' ? one : JSON.stringify(one))
  const layers = await Promise.all(contents.map((one, index) => parsePolicyFile(bytesOf(one), `f${index}`)))
  return checkPolicy(hostWith('linux', NO_CLIENT), { layers, broken: [], unread: [] })
}

const found = async (...contents) =>
  (await check(...contents)).findings.map(({ file, line, code }) => `${file}:${line} ${code}`)

const github = (repo) => ({ source: 'github', repo })
const ACME = {
  extraKnownMarketplaces: { acme: { source: github('acme/plugins') } },
  enabledPlugins: { 'lint@acme': true },
}

describe('policy check, apart from the client', () => {
  test.each([
    ['a duplicate key', ['{"a": {\r\n"b": 1,\r\n"b": 2}}'], ['f0:2 duplicate-key']],
    [
      'one in a .reg file',
      [
        'Windows Registry Editor Version 5.00\r\n\r\n[HKEY_LOCAL_MACHINE\\SOFTWARE\\Policies\\ClaudeCode]\r\n"Settings"="{\\"a\\":1,\\"a\\":2}"\r\n',
      ],
      ['f0:4 duplicate-key'],
    ],
    [
      'one in a property list, but none in a comment or another dictionary',
      ['<dict><!-- <key>a</key> -->\n<key>a</key><dict><key>a</key><dict/></dict>\n<key>a</key><true/></dict>'],
      ['f0:2 duplicate-key'],
    ],
    ['one in its Settings text', ['<key>Settings</key><string>{"a":1,"a":2}</string>'], ['f0:1 duplicate-key']],
    [
      'an alias beside its key',
      ['{"strictKnownMarketplaces": [],\n"allowedMarketplaces": []}'],
      ['f0:2 ignored-alias'],
    ],
    [
      'an alias alone',
      [{ additionalMarketplaces: ACME.extraKnownMarketplaces, enabledPlugins: ACME.enabledPlugins }],
      [],
    ],
    ['a later scalar', ['{"a": 1,\n"b": 1}', { a: 1, b: 2 }], ['f0:2 overridden']],
    ['a null, which replaces nothing', [{ a: { b: [1] }, c: 1 }, { a: null, c: null }, { a: { b: null } }], []],
    ['a list that a scalar cuts off', [{ a: { b: [1] } }, { a: 3 }], ['f0:1 overridden']],
    [
      'lists that join',
      [
        { a: [1], b: {} },
        { a: [2], b: { c: 1 } },
      ],
      [],
    ],
    ['a list that is replaced whole', [{ fallbackModel: ['a'] }, { fallbackModel: ['b'] }], ['f0:1 overridden']],
    [
      'a plugin with no source',
      [{ enabledPlugins: { 'a@b': true, 'c@d': false, 'e@builtin': true, 'f@claude-plugins-official': true } }],
      ['f0:1 no-source'],
    ],
    [
      'one whose source is in another file',
      [{ enabledPlugins: ACME.enabledPlugins }, { extraKnownMarketplaces: ACME.extraKnownMarketplaces }],
      [],
    ],
    [
      'one that the allowlist lacks',
      [ACME, { strictKnownMarketplaces: [github('acme/other')] }],
      ['f0:1 blocked-plugin'],
    ],
    ['one that it covers', [{ ...ACME, strictKnownMarketplaces: [github('acme/*')] }], []],
    ['one on the blocklist', [{ ...ACME, blockedMarketplaces: [github('ACME/plugins')] }], ['f0:1 blocked-plugin']],
    ['one that is only ranked', [{ appendPlugins: ['a@b'] }], ['f0:1 not-enabled']],
    [
      'a path as a key',
      [{ 'permissions.deny': [], sandbox: { 'a.b': 1 }, env: { 'a.b': '' } }],
      ['f0:1 misspelt-key', 'f0:1 misspelt-key'],
    ],
    ['a profile as JSON', [{ PayloadContent: [{ permissions: {} }] }], ['f0:undefined unreadable']],
    ['a registry value as JSON', [{ Settings: '{}' }], ['f0:undefined unreadable']],
    ['big-endian UTF-16', [Buffer.from('\ufeff{}', 'utf16le').swap16()], ['f0:1 unreadable']],
    ['more than 20,000 keys', [{ env: { ...Array(20_000).fill('') } }], ['f0:undefined unreadable']],
    ['nesting without end', [`{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`], ['f0:undefined unreadable']],
  ])('%s', async (_, contents, expected) => {
    expect(await found(...contents)).toEqual(expected)
  })

  test('an ampersand in a property list must be escaped', async () => {
    const plist = (text) => `<dict><key>a</key>\n<string>${text}</string></dict>`
    await expect(check(plist('a && b'))).rejects.toThrow('line 2 has an &')
    expect(await found(plist('&amp;&#38;&#x26;<![CDATA[&&]]><!-- & -->'))).toEqual([])
  })

  test('a client that answers nothing has checked nothing', async () => {
    const host = hostWith('linux', { commands: { doctor: printed('No installation issues found.') } })
    const layers = [await parsePolicyFile(Buffer.from('{"model":3}'), 'f')]
    expect((await checkPolicy(host, { layers, broken: [], unread: [] })).unchecked).toHaveLength(2)
  })

  test('any two policies are checked and explained, and every value has a file', async () => {
    const key = fc.constantFrom(
      'a',
      '__proto__',
      'env',
      'permissions',
      'enabledPlugins',
      'appendPlugins',
      'additionalMarketplaces',
      'extraKnownMarketplaces',
      'strictKnownMarketplaces',
    )
    const policy = fc.dictionary(
      key,
      fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.dictionary(key, fc.jsonValue({ maxDepth: 1 }))),
    )
    const property = fc.asyncProperty(policy, policy, async (one, other) => {
      const files = { [POLICY]: one, [`${DROP_INS}/a.json`]: other }
      const host = hostWith('linux', { files, ...NO_CLIENT })
      for (const { file } of (await check(one, other)).findings) expect(['f0', 'f1']).toContain(file)
      for (const { file } of (await explainPolicy(host, host)).values) expect(Object.keys(files)).toContain(file)
    })
    await fc.assert(property, { numRuns: 60 })
  })
})

test.each([
  [['env'], { A: 'hunter2' }],
  [['managedMcpServers', 'a'], { url: 'https://mcp.test/hunter2', headers: { A: 'hunter2' } }],
  [
    ['hooks', 'Stop'],
    [{ hooks: [{ command: 'curl -u hunter2' }, { command: 'A=hunter2 run' }, { url: 'https://a.test/hunter2' }] }],
  ],
  [['allowedMcpServers'], [{ serverUrl: 'https://mcp.test/s/hunter2/mcp' }]],
  [['allowedHttpHookUrls'], ['https://hooks.test/services/hunter2', 'wss://a.test?hunter2', 'https://a.test#hunter2']],
  [['permissions', 'allow'], ['Bash(curl https://hooks.test/hunter2)']],
  [
    ['permissions', 'allow'],
    ['Bash(curl -H "Authorization: Bearer hunter2" *)', 'Bash(PGPASSWORD=hunter2 psql:*)'],
  ],
  [['Env'], { a: 'hunter2' }],
  [['OTEL_EXPORTER_OTLP_HEADERS'], 'Authorization=Bearer hunter2'],
  [['apiKeyHelper'], 'echo hunter2'],
  [['extraKnownMarketplaces', 'a'], { source: { url: 'https://bot:hunter2@git.test/a.git?key=hunter2' } }],
  [['pluginConfigs', 'a@b', 'options', 'login'], 'hunter2'],
  [['allowedMcpServers'], [{ serverCommand: ['run', 'hunter2'] }]],
])('a secret under %j is hidden', (path, value) => {
  expect(JSON.stringify(shown(path, value))).toMatch(/^(?!.*hunter2).*<hidden>/)
})

test.each([
  'https://a.test/*',
  'https://git.test/a/b.git',
  'git@git.test:a/b.git',
  'WebFetch(https://a.test)',
  'Bash(gh auth token:*)',
  'Bash(* --password=*)',
])('%s is shown', (text) => {
  expect(shown(['a'], text)).toBe(text)
})

test.each([
  [
    '2.1.358',
    { requiredMaximumVersion: '2.1.300' },
    /^An admin raises requiredMaximumVersion .* to 2\.1\.337 or later/,
  ],
  ['2.1.200', { requiredMaximumVersion: '2.1.300' }, /^An admin raises/],
  ['2.1.200', { requiredMinimumVersion: '2.1.250' }, /^Install 2\.1\.337 or later/],
  ['2.1.358', { requiredMaximumVersion: '2.1.340' }, /^Install a version from 2\.1\.337 to 2\.1\.340/],
])('on %s under %j, doctor suggests no client that is too old', async (version, policy, fix) => {
  const host = hostWith('linux', { files: { [POLICY]: policy }, commands: { 'claude --version': printed(version) } })
  expect((await client.run({ diagnosis: await diagnose(host) })).fix).toMatch(fix)
})
