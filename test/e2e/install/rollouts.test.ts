import { expect, test } from 'vitest'
import { inSandbox } from '../../harness/index.ts'
import { carryover, DROP_IN, ID, json, MANAGED, managedMachine, ROOT, snapshot } from './machines.ts'

const MODULE = `${MANAGED}/marketplaces/carryover/hooks/register.js`

inSandbox('an install that a rollout made', () => {
  test("an exported script's is upgraded in place with its pinned options, and removed whole", async () => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    await box.carryover(['export', 'script', '--out', 'out', '--option', 'keepDays=7'])
    expect((await box.sh('sh out/install.sh', ROOT)).code).toBe(0)
    const installed = snapshot(box, MANAGED)
    box.write(MODULE, '// an older version\n')
    expect((await box.sh((await carryover(box, 'setup')).command)).code).toBe(0)
    expect(snapshot(box, MANAGED)).toEqual(installed)
    expect(json(box, DROP_IN).pluginConfigs[ID].options).toEqual({ keepDays: 7 })

    expect(await carryover(box, 'uninstall', ROOT)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('rollout (script)'),
    })
    const shared = ['managed-settings.d', 'marketplaces']
    expect(snapshot(box, MANAGED).filter(({ name }) => !shared.includes(name))).toEqual(before)
  })

  test("a package's is left to its package manager", async () => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    await box.carryover(['export', 'deb', '--out', 'out'])
    box.write('/var/lib/dpkg/status', '')
    expect(
      (await box.sh('mkdir -p /var/log /var/lib/dpkg/updates /var/lib/dpkg/info; dpkg -i out/*.deb', ROOT)).code,
    ).toBe(0)
    expect(await carryover(box, 'setup', ROOT)).toMatchObject({ code: 0, changes: [] })
    box.write(MODULE, '// an older version\n')
    expect(await carryover(box, 'setup', ROOT)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('deb package'),
    })

    const { code, changes, command } = await carryover(box, 'uninstall')
    expect({ code, changes }).toEqual({ code: 3, changes: [] })
    expect((await box.sh(command)).code).toBe(0)
    expect(snapshot(box, MANAGED)).toEqual(before)
  })
}, ['root', 'dpkg'])
