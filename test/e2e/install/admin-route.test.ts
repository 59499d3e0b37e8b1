import { expect, test } from 'vitest'
import { handsOff, inSandbox, newMachine, PLUGIN_DIR } from '../../harness/index.ts'
import { logIn, serverPolicy } from '../../harness/organization.ts'
import { doctor, expectFailure } from '../doctor/reports.ts'
import { carryover, ID, json, MANAGED, managedMachine, POLICY, POLICY_TEXT, ROOT, SETTINGS } from './machines.ts'

const entriesIn = (request) => JSON.parse(/^ {4}\{$.*?^ {4}\}$/ms.exec(request)[0])
const prose = (request) => request.replace(/\s+/g, ' ')
const profile = (keys) => `<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict>${keys}</dict></plist>`

inSandbox('the admin route', () => {
  test('a Team login gets the user install and a request whose steps lead to a handoff', async () => {
    const box = await newMachine()
    const team = logIn(box, 'team')
    const answer = await carryover(box, 'setup', team)
    expect(answer).toMatchObject({ code: 3, route: 'admin' })
    expect(answer).not.toHaveProperty('command')
    expect(prose(answer.instructions)).toContain('Admin Settings > Claude Code > Managed settings')
    expect(prose(answer.instructions)).toContain('hides MDM and file policies')
    expect(Math.max(...answer.instructions.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80)
    expect(json(box, SETTINGS).enabledPlugins).toEqual({ [ID]: true })
    expect(box.exists(MANAGED)).toBe(false)
    expect(await handsOff(box, team)).toBe(false)

    const entries = entriesIn(answer.instructions)
    box.write(POLICY, entries)
    const { path } = entries.extraKnownMarketplaces.carryover.source
    await box.sh(`mkdir ${MANAGED}/marketplaces && cp -r ${PLUGIN_DIR} ${path}`, ROOT)
    expect(await handsOff(box, team)).toBe(true)
    expect(await carryover(box, 'setup', team)).not.toHaveProperty('instructions')
  })

  test('the request names every hook and call that Claude Code finds in the plugin', async () => {
    const box = await newMachine()
    const { instructions } = await carryover(box, 'setup --dry-run', logIn(box, 'enterprise'))
    const { stdout } = await box.claude(['plugin', 'validate', `${PLUGIN_DIR}/.claude-plugin/plugin.json`])
    for (const kind of ['hooks', 'calls']) {
      const lines = stdout.match(new RegExp(`(?<=register\\.js ${kind}: ).*`, 'g'))
      const listed = lines.join(' ').replace(/\{.*?\}|\(.*?\)|\$\./g, '')
      const told = new RegExp(`It ${kind}: (.*?)\\. `).exec(prose(instructions))[1].split(', ')
      expect(told).toEqual([...new Set(listed.match(/[\w.]+/g))].sort())
    }
  })

  test('a server policy that hides the local file gets the console, its blockers, and no command', async () => {
    const box = await managedMachine()
    const team = logIn(box, 'team')
    const run = await serverPolicy(box, { strictKnownMarketplaces: [] })
    await run(['claude', '-p', '/cost'], team)
    const { code, stdout } = await run(['carryover', 'setup', '--yes'], team)
    expect(code).toBe(3)
    expect(prose(stdout)).toMatch(
      /hiding the managed files.*Managed settings on claude\.ai.* 3\. .*strictKnownMarketplaces/,
    )
    expect(stdout).not.toContain('sudo')
    expect(box.exists(SETTINGS)).toBe(false)
    expect(await run(['carryover', 'setup', '--yes', '--scope', 'managed'], team)).toMatchObject({ code: 1 })
  })

  test('a login of unknown plan is told so, and the live check decides', async () => {
    const box = await newMachine()
    const { stdout } = await box.carryover(['setup', '--yes'], logIn(box, null))
    expect(prose(stdout)).toMatch(/Warning: The plan of this claude\.ai login is unknown.*Live check/)
  })

  test('a login of unknown plan that turns out to be guarded gets the request, from setup and from doctor', async () => {
    const box = await newMachine()
    // The real client has a Team login. Only its answer to `auth status` is made to lack the plan.
    const status = JSON.stringify({ loggedIn: true, authMethod: 'claude.ai', subscriptionType: null })
    box.write(
      '/var/bin/claude',
      `#!/bin/sh\n[ "$1" = auth ] && exec echo '${status}'\nexec /opt/bin/claude "$@"\n`,
      0o755,
    )
    const vague = { env: { ...logIn(box, 'team').env, PATH: '/var/bin:/opt/bin:/bench/bin:/usr/bin' } }
    expect(await carryover(box, 'setup --dry-run', vague)).toMatchObject({ route: 'user' })

    const answer = await carryover(box, 'setup', vague)
    expect(answer).toMatchObject({ code: 3, route: 'admin', stderr: expect.stringContaining('plan') })
    expect(entriesIn(answer.instructions).appendPlugins).toEqual([ID])
    expectFailure(await doctor(box, [], vague), 'guard', 'send your admin the request')
    const { stdout } = await box.claude(['-p', '/handoff-setup'], vague)
    expect(stdout).toContain('Subject: Please allow the Carryover plugin')
  })

  test("a Mac's profile is named as the place, on the way in and on the way out", async () => {
    const box = await newMachine()
    const place = '/Library/Managed Preferences/com.anthropic.claudecode.plist'
    const image = '--root /project --platform macos'
    box.write(`/project${place}`, profile('<key>model</key><string>opus</string>'))
    const setup = await carryover(box, `setup ${image}`)
    expect(setup).toMatchObject({ code: 3, route: 'admin' })
    expect(prose(setup.instructions)).toContain(`profile that installs ${place}`)
    expect(box.read('/project/Users/dev/.claude/settings.json')).toContain('"/Users/dev/.claude/carryover/marketplace"')

    box.write(`/project${place}`, profile(`<key>enabledPlugins</key><dict><key>${ID}</key><true/></dict>`))
    const uninstall = await carryover(box, `uninstall ${image}`)
    expect(uninstall).toMatchObject({
      code: 3,
      route: 'admin',
      instructions: expect.stringContaining('Ask your admin'),
    })
    expect(box.list('/project/Users/dev/.claude')).toEqual([])
  })

  test('on Windows a user gets the content and its path, and an Administrator writes just that', async () => {
    const box = await newMachine()
    const file = '/project/Program Files/ClaudeCode/managed-settings.json'
    const image = '--root /project --platform windows'
    const original = POLICY_TEXT.replaceAll('\n', '\r\n')
    box.write(file, original)
    const answer = await carryover(box, `setup ${image}`)
    expect(answer).toMatchObject({ code: 3, route: 'admin' })
    expect(answer).not.toHaveProperty('command')
    expect(answer.instructions).toContain('Save this as C:\\Program Files\\ClaudeCode\\managed-settings.json')
    expect(box.read(file)).toBe(original)

    expect(await carryover(box, `setup ${image}`, ROOT)).toMatchObject({ code: 0, route: 'managed' })
    expect(answer.instructions).toContain(box.read(file).trimEnd())
    expect(json(box, file).extraKnownMarketplaces.carryover.source.path).toBe(
      'C:\\Program Files\\ClaudeCode\\marketplaces\\carryover',
    )
    expect((await carryover(box, `uninstall ${image}`)).instructions).toContain(original.trimEnd())
    await carryover(box, `uninstall ${image}`, ROOT)
    expect(box.read(file)).toBe(original)
  })
}, ['root', 'openssl'])
