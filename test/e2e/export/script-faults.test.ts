import { readdirSync, renameSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  asRoot,
  DROP_IN,
  expectClientWorks,
  expectPolicyOnlyWithPlugin,
  exportTo,
  FOLDER,
  snapshot,
  withoutSharedFolders,
} from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'

/** Runs a script under bash, and copies the managed folder as a kill would leave it before each command that can change it. */
const WATCHER = `
step() {
  case $BASH_COMMAND in mkdir\\ * | mv\\ * | rm\\ -* | 'cat > "$staged"') ;; *) return 0 ;; esac
  cp -a ${FOLDER} "$(mktemp -d /var/killed/XXXXXX)/folder"
}
set -T
trap step DEBUG
. "$1"
`

async function prepared() {
  const box = await newMachine()
  box.write(`${FOLDER}/managed-settings.json`, { permissions: { deny: ['WebFetch'] } })
  await exportTo(box, 'out', 'script')
  return box
}

/** Examines every state that a kill can leave, and gives how many there are. */
async function killAtEveryStep(box, script) {
  box.write('/var/watcher.sh', WATCHER)
  box.mkdir('/var/killed')
  expect((await asRoot(box, `exec bash /var/watcher.sh ${script}`)).code).toBe(0)
  const finished = snapshot(box)
  const copies = readdirSync(box.path('/var/killed')).map((name) => `/var/killed/${name}/folder`)
  const states = new Map(copies.map((copy) => [JSON.stringify(snapshot(box, copy)), copy]))
  for (const copy of states.values()) {
    rmSync(box.path(FOLDER), { recursive: true })
    renameSync(box.path(copy), box.path(FOLDER))
    expectPolicyOnlyWithPlugin(box)
    // Until the drop-ins' folder exists, nothing that Claude Code reads has changed.
    if (box.exists(`${FOLDER}/managed-settings.d`)) await expectClientWorks(box)
    expect((await asRoot(box, `exec sh ${script}`)).code).toBe(0)
    expect(snapshot(box)).toEqual(finished)
  }
  return states.size
}

inSandbox('the exported sh scripts under faults', () => {
  test('an install killed at any step leaves Claude Code working, and a second run finishes it', async () => {
    expect(await killAtEveryStep(await prepared(), 'out/install.sh')).toBeGreaterThan(14)
  })

  test('so does a removal', async () => {
    const box = await prepared()
    await asRoot(box, 'sh out/install.sh')
    expect(await killAtEveryStep(box, 'out/uninstall.sh')).toBe(2)
  })

  test('a full disk stops the install before any policy is written, and it finishes once there is room', async () => {
    const box = await prepared()
    const { stdout } = await asRoot(
      box,
      `cd ${FOLDER}; cat /dev/zero >filler 2>/dev/null; truncate -s -16K filler
      sh /project/out/install.sh 2>&1; echo "exit $?"; find . -name '*.tmp' -o -name '50-*'
      rm filler; sh /project/out/install.sh >/dev/null; echo "then $?"`,
      ['--size', '2097152', '--perms', '755', '--tmpfs', FOLDER],
    )
    expect(stdout).toMatch(/Is the disk full or read-only\?\nexit 1\nthen 0\n$/)
  })

  test('a read-only folder fails with its cause, and changes nothing', async () => {
    const box = await prepared()
    const readOnly = ['--ro-bind', box.path(FOLDER), FOLDER]
    const refusal = { code: 1, stderr: expect.stringContaining('Read-only file system') }
    expect(await asRoot(box, 'sh out/install.sh', readOnly)).toMatchObject(refusal)
    await asRoot(box, 'sh out/install.sh')
    const before = snapshot(box)
    expect(await asRoot(box, 'sh out/uninstall.sh', readOnly)).toMatchObject(refusal)
    expect(snapshot(box)).toEqual(before)
  })

  test('a script cut short in the console never writes the policy', async () => {
    const box = await prepared()
    const script = box.read('out/install.sh')
    box.write('out/cut.sh', script.slice(0, script.length / 2))
    box.write('out/garbled.sh', script.replace(/(END_OF_FILE'\n.{60})..../, '$1AAAA'))
    expect((await asRoot(box, 'sh out/cut.sh')).code).not.toBe(0)
    expect((await asRoot(box, 'sh out/garbled.sh')).code).toBe(1)
    expect(box.exists(`${FOLDER}/${DROP_IN}`)).toBe(false)
  })

  test('installs at the same time all succeed', async () => {
    const box = await prepared()
    const { stdout } = await asRoot(box, 'for n in 1 2 3 4; do { sh out/install.sh >/dev/null; echo $?; } & done; wait')
    expect(stdout).toBe('0\n0\n0\n0\n')
    expect(box.list(FOLDER).filter((name) => name.endsWith('.tmp'))).toEqual([])
  })

  test('an install beside a removal leaves Claude Code working, and a second run settles it', async () => {
    const box = await prepared()
    const before = snapshot(box)
    const install = 'rm -f /tmp/done; { sh out/install.sh; touch /tmp/done; } &'
    for (const reached of ['', '/marketplaces/carryover', '/marketplaces/carryover/hooks/register.js']) {
      const wait = reached && `until [ -e ${FOLDER}${reached} ] || [ -e /tmp/done ]; do :; done;`
      await asRoot(box, `${install} ${wait} sh out/uninstall.sh; wait`)
      await expectClientWorks(box)
      expect((await asRoot(box, 'sh out/install.sh && sh out/uninstall.sh')).code).toBe(0)
      expect(withoutSharedFolders(snapshot(box))).toEqual(withoutSharedFolders(before))
    }
  })
}, ['root'])
