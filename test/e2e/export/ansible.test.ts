import { expect, test } from 'vitest'
import { connectHosts } from '../../harness/ansible.ts'
import {
  AWKWARD,
  DROP_IN,
  expectInstalled,
  expectRootOwnedAndReadable,
  exportTo,
  FOLDER,
  pinnedIn,
  snapshot,
  withoutSharedFolders,
} from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine } from '../../harness/index.ts'
import { atVersion, OTHER_PLUGIN, putExport } from '../../harness/rollouts.ts'

/** A column of the play's recap, by host. */
const recap = ({ stdout }, column) =>
  Object.fromEntries(
    [...stdout.matchAll(new RegExp(`^(\\w+) +:.* ${column}=(\\d+)`, 'gm'))].map(([, host, n]) => [host, +n]),
  )

inSandbox('the exported Ansible role', () => {
  test('previews, installs on each host, changes nothing the second time, and removes', {
    timeout: 300_000,
  }, async () => {
    const controller = await newMachine()
    const bare = await newMachine({ hasNode: false })
    const managed = await newMachine({ hasNode: false, client: '2.1.337' })
    managed.write(`${FOLDER}/managed-settings.d/10-site.json`, { permissions: { deny: ['WebFetch'] } })
    const snapshots = () => [bare, managed].map((host) => withoutSharedFolders(snapshot(host)))
    const before = snapshots()
    await exportTo(controller, 'out', 'ansible', '--option', `ignoreFiles=${AWKWARD}`)
    const play = connectHosts(controller, { bare, managed })

    const preview = await play('out/carryover.yml', '--check', '--diff')
    expect(preview).toMatchObject({ code: 0, stdout: expect.stringContaining('+  "appendPlugins": [') })
    expect(snapshots()).toEqual(before)

    expect(await play('out/carryover.yml')).toMatchObject({ code: 0, stderr: '' })
    for (const host of [bare, managed]) {
      expectRootOwnedAndReadable(host)
      expect(pinnedIn(host.read(`${FOLDER}/${DROP_IN}`))).toEqual({ ignoreFiles: AWKWARD })
      expect(await handsOff(host)).toBe(true)
    }

    // The bare variable is some other role's.
    const second = await play('out/carryover.yml', '-e', 'state=absent')
    expect(recap(second, 'changed')).toEqual({ bare: 0, managed: 0 })
    expect(second.stdout.match(/"compliant: Carryover/g)).toHaveLength(2)

    // The second play has nothing left to change.
    const removal = '{hosts: all, gather_facts: false, roles: [{role: carryover, carryover_state: absent}]}'
    controller.write('out/remove.yml', `[${removal}, ${removal}]`)
    const removed = await play('out/remove.yml')
    expect(removed).toMatchObject({ code: 0, stderr: '' })
    expect(recap(removed, 'changed')).toEqual({ bare: 2, managed: 2 })
    expect(snapshots()).toEqual(before)
  })

  test("carries another team's plugin under variables of its own, and refuses a downgrade unless told to", async () => {
    const [controller, host] = [await newMachine(), await newMachine()]
    await putExport(host, 'newer', 'script', { plugin: atVersion(OTHER_PLUGIN, '2.0.0', { 'new.md': '' }) })
    await host.sh('sh newer/install.sh', { as: 'root' })
    await putExport(controller, 'out', 'ansible', { plugin: OTHER_PLUGIN })
    const play = connectHosts(controller, { host })
    expect(await play('out/carryover_audit.yml', '-e', 'carryover_allow_downgrade=true')).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('audit 2.0.0 is installed, so 1.2.0-rc.1 would be a downgrade'),
    })
    expect(await play('out/carryover_audit.yml', '-e', 'carryover_audit_allow_downgrade=true')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Downgrading audit from 2.0.0'),
    })
    expectInstalled(host, OTHER_PLUGIN)
  })
}, ['root', 'ansible-playbook'])
