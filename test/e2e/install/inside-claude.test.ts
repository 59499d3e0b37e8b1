import { expect, test } from 'vitest'
import { handsOff, inSandbox, newMachine, openTerminal, PLUGIN_DIR, say, VERSIONS } from '../../harness/index.ts'
import { logIn } from '../../harness/organization.ts'
import { carryover, ID, MANAGED, managedMachine, POLICY, POLICY_TEXT } from './machines.ts'

const TRIED = ['--plugin-dir', PLUGIN_DIR]

const steps = async (box, options) => (await box.claude(['-p', '/handoff-setup', ...TRIED], options)).stdout
const commandIn = (text) => /^(?:! )?sudo .*/m.exec(text)?.[0]

async function notices(box) {
  box.api.story(say('Hello.'))
  const { stdout } = await box.claude(['-p', 'Hi', '--output-format', 'stream-json', '--verbose', ...TRIED])
  return stdout.split('\n').filter((line) => line.includes('withholds'))
}

async function copyFromScreen(box) {
  const terminal = await openTerminal(box, ['claude', ...TRIED], { columns: 80, rows: 70 })
  await terminal.sees('withholds')
  await terminal.enter('/handoff-setup')
  const [command] = /(?:! )?sudo \/bin.*as-root\.sh/s.exec(await terminal.sees('Then restart'))
  return { command, terminal }
}

inSandbox('inside Claude Code', () => {
  test('one notice gives the entries when the guard withholds the hook, and none when all is well', async () => {
    const box = await newMachine()
    expect(await notices(box)).toEqual([])
    expect(await steps(box)).toContain('nothing to set up')
    box.write(`${MANAGED}/managed-mcp.json`, { mcpServers: {} })
    expect(await notices(box)).toEqual([
      expect.stringMatching(/\/handoff-setup.*\/etc\/claude-code\/marketplaces\/carryover.*appendPlugins/),
    ])
    // An editor's copy of Claude Code is not on the PATH.
    const { stdout } = await box.run(['/opt/bin/claude', '-p', '/handoff-setup', ...TRIED], {
      env: { PATH: '/usr/bin' },
    })
    expect(stdout).toMatch(/managed-mcp\.json[\s\S]*^sudo /m)
  })

  test.each(VERSIONS)('on %s, a machine that is locked down after the install still gets its steps', async (client) => {
    const box = await managedMachine({}, { client, hasNode: false })
    await box.run(['/opt/runtime/node', '/app/dist/carryover.js', 'setup', '--yes'])
    const own = `${box.home}/.claude/carryover/marketplace`
    const settings = JSON.parse(box.read('~/.claude/settings.json'))
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo ran >> /tmp/starts' }] }] }
    box.write('~/.claude/settings.json', { ...settings, hooks })
    box.write(POLICY, {
      disableSideloadFlags: true,
      strictKnownMarketplaces: [own, `${MANAGED}/marketplaces/carryover`].map((path) => ({
        source: 'directory',
        path,
      })),
    })
    const ask = async () => (await box.claude(['-p', '/handoff-setup'])).stdout
    const command = commandIn(await ask())
    expect(box.read('/tmp/starts')).toBe('ran\n')
    expect(commandIn(await ask())).toBe(command)

    box.write(`${own}/setup/hooks/register.js`, 'damaged(')
    expect(await ask()).toMatch(/did not load carryover-setup[\s\S]*Run "carryover setup"/)
    expect(box.api.requests).toEqual([])
    expect(await box.sh(command)).toMatchObject({ code: 0, stderr: '' })
    expect(await handsOff(box)).toBe(true)
  })

  test.each(VERSIONS)(
    'on %s with no Node, /handoff-setup gives one command that leads to a handoff',
    async (client) => {
      const box = await managedMachine(POLICY_TEXT, { client, hasNode: false })
      const text = await steps(box)
      expect(text).toContain('Paste this into a terminal')
      expect(box.read(POLICY)).toBe(POLICY_TEXT)
      expect(await box.sh(commandIn(text))).toMatchObject({ code: 0, stderr: '' })
      expect(await handsOff(box)).toBe(true)
    },
  )

  test("its command is setup's own", async () => {
    const box = await managedMachine(Buffer.from(`\ufeff${POLICY_TEXT}`))
    expect(commandIn(await steps(box))).toBe((await carryover(box, 'setup --dry-run')).command)
  })

  test('the command works as it is copied from an 80-column screen, line breaks and all', async () => {
    const box = await managedMachine()
    const { command } = await copyFromScreen(box)
    expect(command).toMatch(/^sudo .*\n/)
    expect(await box.sh(command)).toMatchObject({ code: 0, stderr: '' })
    expect(box.read(POLICY)).toContain(ID)
  })

  test('where sudo needs no password, it can be pasted into the prompt', async () => {
    const box = await managedMachine(POLICY_TEXT, { needsPassword: false })
    const { command, terminal } = await copyFromScreen(box)
    expect(command).toMatch(/^! sudo /)
    await terminal.press('-l', `\u001b[200~${command}\u001b[201~`)
    await terminal.pressUntil('Enter', 'carryover: done.')
    expect(box.read(POLICY)).toContain(ID)
  })

  test('a Team login gets the request, and a policy that blocks the plugin is named', async () => {
    const box = await newMachine()
    const text = await steps(box, logIn(box, 'team'))
    expect(text).toContain('Subject: Please allow the Carryover plugin')
    expect(commandIn(text)).toBeUndefined()

    const blocked = await managedMachine({
      enabledPlugins: {},
      blockedMarketplaces: [{ source: 'directory', path: `${MANAGED}/marketplaces/carryover` }],
    })
    expect(await steps(blocked)).toContain('blockedMarketplaces')
    expect(blocked.exists('~/.claude/carryover/as-root.sh')).toBe(false)
  })
}, ['root', 'tmux'])
