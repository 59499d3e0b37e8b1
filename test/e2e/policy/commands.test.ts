import { readFileSync } from 'node:fs'
import { build } from 'plist'
import { expect, test } from 'vitest'
import { inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { DROP_INS, POLICY } from '../../harness/policies.ts'
import { doctor } from '../doctor/reports.ts'

const FAULTY = `{
  "permissions": {
    "deny": "WebFetch",
    "allow": [
      "Read(src/**)",
      "Bash(ls"
    ],
    "defualtMode": "plan", "denny": []
  },
  "cleanupPeriodDays": 7,
  "forceLoginMethod": "claude",
  "apendPlugins": [],
  "sandbox": { "network": { "allowedDomain": [], "httpProxyPort": null } },
  "somethingOfOurOwn": true, "disableBypassPermissionsMode": "disable",
  "additionalMarketplaces": { "acme": { "source": { "source": "github", "repo": "a/b" } } },
  "allowedMarketplaces": [{ "source": "github", "repo": "a/b" },
    { "source": "gitlab" }],
  "allowedMarketplace": []
}`

const check = async (box, ...words) => {
  const { code, stdout } = await box.carryover(['policy', 'check', '--json', ...words])
  const report = JSON.parse(stdout)
  return { ...report, code, found: report.findings.map((one) => `${one.file}:${one.line} ${one.severity} ${one.code}`) }
}

inSandbox('policy check', () => {
  test.each(VERSIONS)('%s judges values, rules and keys, each with its file and line', async (client) => {
    const box = await newMachine({ client })
    box.write('p/managed-settings.json', FAULTY)
    box.write('p/managed-settings.d/a.json', '{ "cleanupPeriodDays": 30,\n"permissions": { "ask": ["Write(x)"] } }')
    box.write('p/managed-settings.d/b.JSON', '{}')
    const report = await check(box, 'p')
    expect(report).toMatchObject({ schema: 1, ok: false, code: 1, client, unchecked: [] })
    expect(report.found.map((one) => one.replace('p/managed-settings', ''))).toEqual([
      '.json:3 error invalid-value',
      '.json:6 error invalid-value',
      '.json:8 warning misspelt-key',
      '.json:8 warning misspelt-key',
      '.json:10 warning overridden',
      '.json:11 error invalid-value',
      '.json:12 warning misspelt-key',
      '.json:13 warning misspelt-key',
      '.json:14 warning misspelt-key',
      '.json:17 error invalid-value',
      '.json:18 warning misspelt-key',
      '.d/a.json:2 warning doubtful-rule',
      '.d/b.JSON:undefined warning never-read',
    ])
    const renames = report.findings.filter(({ code }) => code === 'misspelt-key').map(({ fix }) => fix)
    expect(renames.join(' ')).toMatch(
      /defaultMode.*to deny.*appendPlugins.*allowedDomains.*under permissions.*to allowedMarketplaces/,
    )
    expect(report.findings.find(({ line }) => line === 17).fix).toBe('Correct or remove allowedMarketplaces[1].source.')
  })

  test('a null that voids more than itself is an error, and a file with no known key a warning', async () => {
    const box = await newMachine()
    box.write('a.json', '{"pluginConfigs": {"a@b": {"options": {"x": null}}}, "model": null}')
    box.write('b.json', '{"statusLine": {"type": "command", "command": "x", "padding": null}}')
    box.write('c.json', '{"ourPolicy": {"permissions": {"deny": ["WebFetch"]}}}')
    expect((await check(box, 'a.json', 'b.json', 'c.json')).found).toEqual([
      'a.json:1 error invalid-value',
      'b.json:1 error invalid-value',
      'c.json:undefined warning no-effect',
    ])
  })

  test.each(VERSIONS)('a null that %s takes at its strictest is an error, and any other is not', async (client) => {
    const box = await newMachine({ client })
    const nulls = { model: null, deniedModels: null, allowedMcpServers: null, forceLoginOrgUUID: null }
    box.write('a.json', { ...nulls, allowedProviders: null })
    const { found, findings } = await check(box, 'a.json')
    expect(found).toEqual([4, 5, 6].map((line) => `a.json:${line} error invalid-value`))
    expect(findings[2].cause).toContain('will not start')
  })

  test('a report longer than a pipe holds is read whole', async () => {
    const box = await newMachine()
    box.write('p.json', { permissions: { deny: Array.from({ length: 1500 }, (_, index) => `Bash(${index}`) } })
    const { code, findings, unchecked } = await check(box, 'p.json')
    expect([code, findings.length, unchecked]).toEqual([1, 1500, []])
  })

  test("the manual's CI job passes a sound policy, runs nothing that it names, and makes no request", async () => {
    const box = await newMachine()
    box.write('/tmp/mark', '#!/bin/sh\ntouch /tmp/ran\n', 0o755)
    const command = { type: 'command', command: '/tmp/mark' }
    const url = 'http://127.0.0.1:8787'
    box.write('policy/managed-settings.json', {
      ...Object.fromEntries(
        ['apiKeyHelper', 'otelHeadersHelper', 'awsAuthRefresh', 'processWrapper'].map((key) => [key, '/tmp/mark']),
      ),
      policyHelper: { path: '/tmp/mark' },
      statusLine: command,
      hooks: { SessionStart: [{ hooks: [command] }] },
      env: { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '', NODE_OPTIONS: '-r /tmp/mark' },
      extraKnownMarketplaces: { acme: { source: { source: 'git', url: `${url}/a.git` } } },
      enabledPlugins: { 'lint@acme': true },
      managedMcpServers: { docs: { type: 'http', url: 'https://mcp.example.com' } },
    })
    const [, step] = /run: (carryover policy check .*)/.exec(readFileSync('docs/policy.md', 'utf8'))
    const { code, stdout } = await box.sh(`strace -f -e trace=connect,execve -o /tmp/calls ${step}`)
    expect([code, stdout]).toEqual([0, expect.stringContaining('0 errors and 0 warnings in 1 file, judged by')])
    expect(box.read('/tmp/calls')).toContain('"doctor"')
    expect(box.read('/tmp/calls')).not.toMatch(/AF_INET|\/tmp\/mark/)
    expect([box.list('/tmp').filter((name) => /^(?:ran|carryover)/.test(name)), box.exists('~/.claude')]).toEqual([
      [],
      false,
    ])

    box.write(POLICY, { policyHelper: { path: '/tmp/mark' } })
    expect((await check(box, POLICY)).unchecked.join()).toContain('would run the policyHelper')
    expect(box.exists('/tmp/ran')).toBe(false)
  })

  test("nothing that the machine's own policy names is run or reached either, and slips are still found", async () => {
    const box = await newMachine()
    box.write('/tmp/mark', '#!/bin/sh\n', 0o755)
    const hooks = [{ hooks: [{ type: 'command', command: '/tmp/mark' }] }]
    const market = '/etc/claude-code/acme'
    const listing = { name: 'acme', owner: { name: 'Acme' }, plugins: [{ name: 'lint', source: './' }] }
    box.write(`${market}/.claude-plugin/marketplace.json`, listing)
    box.write(`${market}/hooks/hooks.json`, { hooks: { SessionStart: hooks } })
    const idle = {
      extraKnownMarketplaces: {
        acme: { source: { source: 'directory', path: market } },
        far: { source: { source: 'git', url: 'http://127.0.0.1:8787/a.git' } },
      },
      managedMcpServers: { docs: { type: 'http', url: 'https://localhost:8787' } },
      statusLine: hooks[0].hooks[0],
    }
    const env = { CLAUDE_CODE_ENABLE_TELEMETRY: '1', OTEL_LOGS_EXPORTER: 'otlp', OTEL_METRICS_EXPORTER: 'otlp' }
    box.write('p.json', { modle: 'opus', forceLoginMethod: 'claudeai', permissions: { denny: [], ask: 'Bash' } })
    for (const active of [
      {},
      { hooks: { SessionStart: hooks, SessionEnd: hooks }, processWrapper: '/tmp/mark' },
      { enabledPlugins: { 'lint@acme': true } },
      { env: { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' } },
    ]) {
      box.write(POLICY, { ...idle, ...active, model: 'opus', ourNote: 'hunter2', appendPlugins: ['lint@acme'] })
      const commands = 'carryover policy explain >/tmp/explained && carryover policy check p.json --json'
      const { stdout } = await box.sh(
        `strace -f --seccomp-bpf -e trace=connect,execve -o /tmp/calls sh -c '${commands}'`,
      )
      const { findings, unchecked } = JSON.parse(stdout)
      expect(findings.map(({ fix }) => fix).join()).toMatch(/^Rename it to model.*to deny.*permissions\.ask\.$/)
      expect(unchecked).toEqual(Object.keys(active).length > 0 ? [expect.stringContaining(`act on ${POLICY}`)] : [])
      expect(box.read('/tmp/calls')).not.toMatch(/AF_INET|\/tmp\/mark/)
      expect(box.read('/tmp/explained')).toMatch(
        /model = "opus".*ourNote = "<hidden>".*appendPlugins:\n {2}- "lint@acme"/s,
      )
    }
  })

  test('a property list is judged too, export refuses what is an error, and without a client it says what it left', async () => {
    const box = await newMachine()
    box.write('p.plist', build({ model: 'opus', permissions: { deny: 'WebFetch' } }))
    const line =
      box
        .read('p.plist')
        .split('\n')
        .findIndex((one) => one.includes('>deny<')) + 1
    expect((await check(box, 'p.plist')).found).toEqual([`p.plist:${line} error invalid-value`])
    const refused = await box.carryover(['export', 'plist', '--merge', 'p.plist', '--out', 'out'])
    expect([refused.code, refused.stderr, box.exists('out')]).toEqual([
      1,
      expect.stringContaining(`p.plist:${line}`),
      false,
    ])

    const bare = await newMachine({ client: 'none' })
    bare.write('p.json', { permissions: { deny: 'WebFetch' } })
    expect(await check(bare, 'p.json')).toMatchObject({
      code: 0,
      unchecked: [expect.stringContaining('was not found')],
    })
    expect((await check(bare, 'p.json', '--strict')).code).toBe(1)
  })
}, ['strace'])

inSandbox('policy explain', () => {
  test('it traces each value and item to its file, marks what the client skips, and hides secrets', async () => {
    const box = await newMachine()
    box.write(POLICY, {
      cleanupPeriodDays: 7,
      permissions: { deny: ['WebFetch'] },
      env: { TOKEN: 'hunter2' },
      appendPlugins: 'a@b',
    })
    box.write(`${DROP_INS}/a.json`, {
      cleanupPeriodDays: 30,
      permissions: { deny: ['WebFetch', 'Bash(ls'] },
      modle: 'opus',
      additionalMarketplaces: { acme: { source: { source: 'github', repo: 'a/b' } } },
      allowedMarketplaces: [{ source: 'gitlab' }],
    })
    const { code, stdout } = await box.carryover(['policy', 'explain'])
    expect(code).toBe(0)
    expect(stdout).toContain(`  [1] ${POLICY}\n  [2] ${DROP_INS}/a.json\n`)
    expect(stdout).toContain('cleanupPeriodDays = 30  [2]\n  beats 7  [1]\n')
    expect(stdout).toContain('permissions.deny:\n  - "WebFetch"  [1]\n  - "Bash(ls"  [2]  not taken as written')
    expect(stdout).toContain('modle = "<hidden>"  [2]  unknown to Claude Code')
    expect(stdout).toMatch(/^extraKnownMarketplaces\.acme = .*\[2\]$/m)
    expect(stdout).toContain('  - {"source":"gitlab"}  [2]  not taken as written')
    expect(stdout).toContain('env.TOKEN = "<hidden>"')
    const narrowed = JSON.parse((await box.carryover(['policy', 'explain', 'permissions', '--json'])).stdout)
    expect(narrowed.values.map(({ key }) => key)).toEqual(['permissions.deny'])
  })

  test.each(VERSIONS)('a null or a value that %s skips beats nothing, and a restriction holds', async (client) => {
    const box = await newMachine({ client })
    box.write(POLICY, {
      permissions: { deny: ['WebFetch'], allow: ['Read'] },
      model: 'opus',
      sandbox: { enabled: false },
    })
    box.write(`${DROP_INS}/a.json`, {
      permissions: { deny: 'Bash', allow: ['Edit'] },
      model: null,
      sandbox: { enabled: 'x' },
    })
    const ask = JSON.stringify({ type: 'control_request', request_id: '1', request: { subtype: 'get_settings' } })
    const [{ stdout }, real] = await Promise.all([
      box.carryover(['policy', 'explain']),
      box.sh(`echo '${ask}' | claude -p --bare --input-format stream-json --output-format stream-json --verbose`),
    ])
    expect(JSON.parse(/.*control_response.*/.exec(real.stdout)[0]).response.response.sources.at(-1).settings).toEqual({
      permissions: { deny: ['WebFetch'], allow: ['Read'] },
      model: 'opus',
      sandbox: { enabled: true },
    })
    expect(stdout).toContain('permissions.deny:\n  - "WebFetch"  [1]\npermissions.allow')
    expect(stdout).toContain(`permissions.deny in ${DROP_INS}/a.json is not taken as written`)
    expect(stdout).toContain('permissions.allow:\n  - "Read"  [1]\n  beats ["Edit"]  [2]  not taken as written')
    expect(stdout).toMatch(/model = "opus" {2}\[1\]\nsandbox.enabled = "x".*\n {2}beats false/)
  })

  test.each(VERSIONS)('it and doctor fail where a malformed hook stops %s, and only there', async (client) => {
    const box = await newMachine({ client })
    const hooks = { PreToolUse: [{ matcher: 'Bash', command: '/x.sh' }] }
    for (const [model, code] of [
      [3, 1],
      ['opus', 0],
    ]) {
      box.write(POLICY, { hooks, model })
      const [real, ours, { by }] = await Promise.all([
        box.sh('claude -p /cost </dev/null'),
        box.carryover(['policy', 'explain']),
        doctor(box),
      ])
      expect([real.code, ours.code, by['policy-syntax'].status]).toEqual([code, code, code ? 'fail' : 'pass'])
    }
  })

  test("in a Mac's image it lists what a profile hides, and doctor warns of it", async () => {
    const box = await newMachine({ client: 'none' })
    const deny = Array.from({ length: 17 }, (_, index) => `Read(secret-${index})`)
    box.write('image/Library/Application Support/ClaudeCode/managed-settings.json', {
      permissions: { deny },
      model: 'haiku',
      env: { A: 'b' },
    })
    box.write('image/Library/Managed Preferences/com.anthropic.claudecode.plist', build({ model: 'opus' }))
    const flags = ['--root', 'image', '--platform', 'macos']
    const { stdout } = await box.carryover(['policy', 'explain', ...flags])
    expect(stdout).toContain('model = "opus"  [1]\n  beats "haiku"  [2]')
    expect(stdout).toMatch(
      /Lost from the managed files in .*: 17 deny rules, model\n.*secret-16.*may still read.*env\.A/s,
    )
    expect((await doctor(box, flags)).by.sources).toMatchObject({
      status: 'warn',
      message: expect.stringContaining('17 deny rules'),
    })
  })
})
