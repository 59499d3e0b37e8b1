import { expect, test } from 'vitest'
import { handsOff, inSandbox, openTerminal, until, VERSIONS } from '../../harness/index.ts'
import { recordInstall } from '../../harness/visit.ts'
import { carryover, ID, json, managedMachine, POLICY_TEXT, SETTINGS } from './machines.ts'

inSandbox("the user's options, when Claude Code runs between setup and the sudo command", () => {
  test.each(VERSIONS)('on %s they are in force again in the first managed session', async (client) => {
    const box = await managedMachine(POLICY_TEXT, { client })
    const pluginConfigs = { [ID]: { options: { storage: 'private' } } }
    box.write(SETTINGS, { pluginConfigs })
    const { command } = await carryover(box, 'setup')
    await recordInstall(box)
    await box.sh(command)

    const terminal = await openTerminal(box, ['claude', '--debug-file', '/tmp/log'])
    await terminal.sees('Your options are restored')
    await until(() => /Your options are restored.*carryover@carryover reloaded/s.test(box.read('/tmp/log')))
    await terminal.enter('/exit')
    await terminal.sees('[exit')
    expect(json(box, SETTINGS).pluginConfigs).toEqual(pluginConfigs)
    expect(await handsOff(box)).toBe(true)
    expect(box.exists('.carryover')).toBe(false)
  })
}, ['root', 'tmux'])
