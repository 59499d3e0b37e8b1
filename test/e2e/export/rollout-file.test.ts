import { readFileSync, rmSync, statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { asRoot, exportTo, FOLDER } from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine, say } from '../../harness/index.ts'
import { serverPolicy } from '../../harness/organization.ts'

const EXAMPLE = /```jsonc\n(.*?)```/s.exec(readFileSync('docs/rollout-file.md', 'utf8'))[1]

/** An admin's repository: the manual's rollout file, a policy, and a plugin whose hook is a program of its own. */
async function repository() {
  const box = await newMachine()
  box.write('it/rollout.jsonc', EXAMPLE)
  box.write('it/policy/managed-settings.json', { permissions: { deny: ['WebFetch'] } })
  box.write('it/policy/managed-settings.d/10-site.json', { permissions: { deny: ['WebSearch'] } })
  const level = { type: 'string', title: 'Level', description: 'How much to note', default: 'low' }
  box.write('it/plugins/audit/.claude-plugin/plugin.json', { name: 'audit', version: '1.0.0', userConfig: { level } })
  const hook = { type: 'command', command: '"$CLAUDE_PLUGIN_ROOT/scripts/note"' }
  box.write('it/plugins/audit/hooks/hooks.json', { hooks: { SessionStart: [{ hooks: [hook] }] } })
  box.write('it/plugins/audit/scripts/note', '#!/bin/sh\necho "Audit level $CLAUDE_PLUGIN_OPTION_LEVEL."\n', 0o755)
  box.write('it/plugins/audit/.gitignore', 'scripts\n')
  return { box, run: (...flags) => box.carryover(['export', '--config', 'it/rollout.jsonc', ...flags]) }
}

inSandbox("the manual's rollout file", () => {
  test('gives every export, whose plugins work side by side, and --check tells when they are out of date', async () => {
    const { box, run } = await repository()
    expect(await run('--check')).toMatchObject({ code: 1, stdout: expect.stringContaining('mac is out of date') })
    expect(box.exists('it/exports')).toBe(false)
    expect(await run()).toMatchObject({ code: 0, stderr: '' })
    const profile = box.read('it/exports/mac/com.anthropic.claudecode.mobileconfig')
    for (const part of ['WebFetch', 'WebSearch', 'carryover@carryover', '150000', 'audit@', '>high<']) {
      expect(profile).toContain(part)
    }
    expect(await box.sh('cd it && carryover export --config rollout.jsonc --check')).toMatchObject({ code: 0 })

    expect((await asRoot(box, 'for one in it/exports/linux/*/; do sh $one/install.sh || exit; done')).code).toBe(0)
    expect(box.list(`${FOLDER}/managed-settings.d`)).toEqual(['50-carryover-audit.json', '50-carryover.json'])
    expect(await handsOff(box)).toBe(true)
    expect(box.api.requests.some(({ text }) => text.includes('Audit level high.'))).toBe(true)

    box.write('it/rollout.jsonc', EXAMPLE.replace(/.*plugins\/audit.*\n/, ''))
    rmSync(box.path('it/policy/managed-settings.d'), { recursive: true })
    box.write('it/exports/pilot/install.sh', '# edited')
    const { code, stdout } = await run('--check', '--json')
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({
      ...{ code: 1, ok: false, written: false },
      exports: [
        { dropped: expect.arrayContaining(['permissions > deny > "WebSearch"']) },
        { dropped: [expect.stringContaining('the plugin audit@')] },
        { changed: ['install.sh'], dropped: [] },
      ],
    })
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('pilot/install.sh exists') })
    expect(box.read('it/exports/mac/com.anthropic.claudecode.mobileconfig')).toBe(profile)
    rmSync(box.path('it/exports/pilot/install.sh'))
    expect((await run()).code).toBe(0)
    expect(box.list('it/exports/linux')).toEqual(box.list('it/exports/pilot'))
  })

  test('is refused with the line of a wrong option, with an error in its policy, and past its size', async () => {
    const { box, run } = await repository()
    const refusal = async () => {
      const { code, stdout } = await run('--json')
      expect([code, box.exists('it/exports')]).toEqual([1, false])
      return JSON.parse(stdout).error.cause
    }
    box.write('it/policy/managed-settings.json', '{\n  "permissions": {\n    "deny": "WebFetch"\n  }\n}\n')
    expect(await refusal()).toMatch(/managed-settings\.json:3.*deny/)
    box.write('it/rollout.jsonc', Buffer.from(`\ufeff${EXAMPLE.replace('"level"', '"levle"')}`, 'utf16le'))
    expect(await refusal()).toMatch(/^it\/rollout\.jsonc:6: "levle" is no option/)
    const capped = 'timeout 20 node --max-old-space-size=64 /app/dist/carryover.js export --config /dev/zero'
    expect(await box.sh(capped)).toMatchObject({ code: 1, stderr: expect.stringContaining('larger than 256 KiB') })
  })
}, ['root'])

inSandbox('--plugin with server-managed settings', () => {
  test("has a user clone the plugin, whose program runs with the policy's option", async () => {
    const { box } = await repository()
    box.write('~/.gitconfig', '[user]\nname = IT\nemail = it@example.com\n')
    for (const folder of ['', 'scripts/']) box.write(`it/plugins/audit/${folder}.gitattributes`, '* text eol=crlf')
    const flags = ['--plugin', 'it/plugins/audit', '--option', 'level=high', '--source', 'file:///home/dev/audit.git']
    await exportTo(box, 'out', 'server', ...flags, '--no-existing-policy')
    expect(statSync(box.path('out/marketplace/scripts/note')).mode & 0o111).toBe(0o111)
    const [push] = /^ {4}.* push .*/m.exec(box.read('out/README.md'))
    expect((await box.sh(`set -e; git init --bare -b main ~/audit.git; cd out\n${push}`)).code).toBe(0)
    const run = await serverPolicy(box, JSON.parse(box.read('out/managed-settings.json')))
    box.api.story(say('Hello.'))
    await run(['sh', '-c', 'claude -p /cost; claude -p Hello'])
    expect(box.api.last.text).toContain('Audit level high.')
    expect(box.read('out/marketplace/.gitattributes')).toMatch(/^\* text eol=crlf\n\* -text /)
    const doctor = await run(['carryover', 'doctor', '--plugin', 'it/plugins/audit', '--no-probe', '--json'])
    expect(JSON.parse(doctor.stdout).checks.find(({ id }) => id === 'plugin-files').status).toBe('pass')
  })
}, ['git', 'openssl'])
