import { expect, test } from 'vitest'
import { handsOff, inSandbox, newMachine, openTerminal } from '../../harness/index.ts'
import { ID, MANAGED, managedMachine, POLICY, POLICY_TEXT, SETTINGS } from './machines.ts'

const NARROW = { columns: 80, rows: 100 }
const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[[39][1-7]m`)

inSandbox('the wizard', () => {
  test('it shows the findings, the route and a coloured diff, asks once, and ends with the live check', async () => {
    const box = await newMachine()
    const terminal = await openTerminal(box, ['carryover'], NARROW)
    const screen = await terminal.sees('Make these changes?')
    expect(screen).toMatch(/Claude Code +2\.1\.358, with an API key\nPolicy +none found\nRoute +user\./)
    expect(Math.max(...screen.split('\n').map((line) => line.trimEnd().length))).toBeLessThanOrEqual(80)
    expect(await terminal.screen('-e')).toContain('\u001b[32m+{')
    expect(box.exists(SETTINGS)).toBe(false)

    await terminal.press('Enter')
    expect(await terminal.sees('[exit 0]')).toMatch(
      /Updated ~\/\.claude.*will be a handoff.*Next time: carryover setup --yes/s,
    )
  })

  test.each(['C-c', 'n', 'C-d'])('%s at the question changes nothing, and NO_COLOR is honoured', async (key) => {
    const box = await newMachine()
    const terminal = await openTerminal(box, ['carryover'], { ...NARROW, env: { NO_COLOR: '1' } })
    await terminal.sees('Make these changes?')
    await terminal.press(key)
    expect(await terminal.sees('[exit 130]')).toContain('Nothing was changed')
    expect(await terminal.screen('-e')).not.toMatch(COLOUR)
    expect(box.exists(SETTINGS) || box.exists('~/.claude/carryover')).toBe(false)
  })

  test('in CI it does not ask, even in a terminal', async () => {
    const terminal = await openTerminal(await newMachine(), ['carryover'], { ...NARROW, env: { CI: 'true' } })
    expect(await terminal.sees('[exit 2]')).toContain('--yes')
  })

  test('it offers to run the sudo command, there and back', async () => {
    const box = await managedMachine()
    const setup = await openTerminal(box, ['carryover'], NARROW)
    await setup.sees('run the sudo command now')
    await setup.press('Down', 'Enter')
    expect(await setup.sees('[exit 0]')).toContain('(tier append)')
    expect(await handsOff(box)).toBe(true)

    const uninstall = await openTerminal(box, ['carryover', 'uninstall'], NARROW)
    await uninstall.sees('run the sudo command now')
    await uninstall.press('Down', 'Enter')
    await uninstall.sees('[exit 0]')
    expect(box.list(MANAGED)).toEqual(['managed-settings.json'])
    expect(box.read(POLICY)).toBe(POLICY_TEXT)
  })

  test('Enter alone leaves the sudo command to the user, and it can be copied from an 80-column screen', async () => {
    const box = await managedMachine()
    const terminal = await openTerminal(box, ['carryover'], NARROW)
    await terminal.sees('run the sudo command now')
    await terminal.press('Enter')
    const [, command] = /Paste this into a terminal:\n(.*)/.exec(await terminal.sees('[exit 3]'))
    expect(box.read(POLICY)).toBe(POLICY_TEXT)
    expect((await box.sh(command)).code).toBe(0)
    expect(box.read(POLICY)).toContain(ID)
  })
}, ['root', 'tmux'])
