import { expect, test } from 'vitest'
import { connectHosts } from '../../harness/ansible.ts'
import {
  AWKWARD,
  DROP_IN,
  expectRootOwnedAndReadable,
  exportTo,
  FOLDER,
  pinnedIn,
  snapshot,
} from '../../harness/fleet.ts'
import { handsOff, inSandbox, newMachine } from '../../harness/index.ts'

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
    managed.mkdir(`${FOLDER}/marketplaces`)
    const snapshots = () => [bare, managed].map((host) => snapshot(host))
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

    managed.write('~/.claude/remote-settings.json', { model: 'opus' })
    const second = await play('out/carryover.yml')
    expect(recap(second, 'changed')).toEqual({ bare: 0, managed: 0 })
    expect(recap(second, 'failed')).toEqual({ bare: 0, managed: 1 })
    expect(second.stdout).toContain('hides the drop-in')

    const removal = '[{hosts: all, gather_facts: false, roles: [{role: carryover, state: absent}]}]'
    controller.write('out/remove.yml', removal)
    expect(await play('out/remove.yml')).toMatchObject({ code: 0, stderr: '' })
    expect(snapshots()).toEqual(before)
    expect(recap(await play('out/carryover.yml', '-e', 'state=absent'), 'changed')).toEqual({ bare: 0, managed: 0 })
  })
}, ['root', 'ansible-playbook'])
