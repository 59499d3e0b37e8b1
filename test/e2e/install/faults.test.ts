import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { UNDER_SUDO } from '../../harness/sudo.ts'
import {
  carryover,
  ID,
  json,
  MANAGED,
  managedMachine,
  POLICY,
  POLICY_TEXT,
  ROOT,
  SETTINGS,
  snapshot,
} from './machines.ts'

// Each counts down at every call that changes the disk for good, and kills the run just before the last.
const NODE_FUSE = `
const fs = require('node:fs')
let left = Number(process.env.FUSE)
for (const name of ['renameSync', 'unlinkSync', 'rmdirSync']) {
  const real = fs[name]
  fs[name] = (...args) => (left-- === 0 ? process.kill(process.pid, 'SIGKILL') : real(...args))
}
require('node:module').syncBuiltinESMExports()`

const SHELL_FUSE = `#!/bin/sh
read -r left </tmp/fuse
echo $((left - 1)) >/tmp/fuse
[ "$left" != 0 ] || kill -9 0
exec "/opt/real/\${0##*/}" "$@"`

function nodeKilledAt(box, words, step) {
  box.write('/bench/fuse.cjs', NODE_FUSE)
  const command = ['node', '-r', '/bench/fuse.cjs', '/app/dist/carryover.js', ...words.split(' '), '--yes']
  return box.run(command, { as: 'root', env: { FUSE: String(step) } })
}

function shellKilledAt(box, command, step) {
  box.write('/bench/fuse.sh', SHELL_FUSE, 0o755)
  box.write('/tmp/fuse', `${step}\n`)
  const bwrap = ['mv', 'rmdir'].flatMap((name) => [
    ...['--ro-bind', `/usr/bin/${name}`, `/opt/real/${name}`],
    ...['--ro-bind', box.path('/bench/fuse.sh'), `/usr/bin/${name}`],
  ])
  return box.run(['setsid', '-w', 'sh', '-c', command], { as: 'root', bwrap })
}

/** The states in which Claude Code has been seen to start. Many kills leave the same one. */
const started = new Set()

/** All that Claude Code reads: the policy, and the plugin's folder if the policy names it. */
function stateOf(box) {
  const isNamed = box.read(POLICY).includes(ID)
  const isRead = ({ name }) => name.startsWith('managed-') || (isNamed && name.startsWith('marketplaces'))
  return JSON.stringify(snapshot(box, MANAGED).filter(isRead))
}

/** From the machine's present state: kills a run at each step in turn, checks the machine, and runs it again. */
async function killAtEveryStep(box, killedAt, again) {
  const copy = (from, to) => {
    rmSync(box.path(to), { recursive: true, force: true })
    execFileSync('cp', ['-a', box.path(from), box.path(to)])
  }
  copy(MANAGED, '/var/start')
  await again()
  const finished = snapshot(box, MANAGED)
  for (let step = 0; ; step++) {
    copy('/var/start', MANAGED)
    if ((await killedAt(step)).code === 0) return step
    expect(json(box, POLICY)).toMatchObject(JSON.parse(POLICY_TEXT))
    const state = stateOf(box)
    if (!started.has(state)) expect((await box.claude(['-p', '/cost', '--no-session-persistence'])).code).toBe(0)
    started.add(state)
    expect((await again()).code).toBe(0)
    expect(snapshot(box, MANAGED)).toEqual(finished)
  }
}

inSandbox('faults', () => {
  test.each(['setup', 'uninstall'])(
    '%s, killed at any step, leaves Claude Code working and finishes next time',
    async (name) => {
      const box = await managedMachine()
      if (name === 'uninstall') await carryover(box, 'setup --root /', ROOT)
      const words = `${name} --root /`
      const steps = await killAtEveryStep(
        box,
        (step) => nodeKilledAt(box, words, step),
        () => carryover(box, words, ROOT),
      )
      expect(steps).toBeGreaterThan(6)
    },
  )

  test.each(['setup', 'uninstall'])('the sudo command of %s does so too', async (name) => {
    const box = await managedMachine()
    if (name === 'uninstall') await carryover(box, 'setup --root /', ROOT)
    const command = (await carryover(box, name)).command.replace(/ && rm -f .*/, '')
    const steps = await killAtEveryStep(
      box,
      (step) => shellKilledAt(box, command, step),
      () => box.sh(command, ROOT),
    )
    expect(steps).toBeGreaterThan(1)
  })

  test.each(['carryover', 'the sudo command'])(
    'on a full disk %s says so, keeps the policy, and finishes once there is room',
    async (who) => {
      const box = await managedMachine()
      const run = who === 'carryover' ? 'carryover setup --root / --yes' : (await carryover(box, 'setup')).command
      box.write('/var/policy', POLICY_TEXT)
      const script = `cd ${MANAGED}; cp /var/policy ${POLICY}; head -c 9M /dev/zero >filler 2>/dev/null; truncate -s -16K filler
      ${run} >/dev/null && exit 9
      cmp /var/policy ${POLICY} && find . -name '*.tmp' && rm filler && ${run} >/dev/null && grep -c ${ID} ${POLICY}`
      const bwrap = ['--size', '4194304', '--perms', '755', '--tmpfs', MANAGED]
      expect(await box.sh(script, { as: 'root', bwrap })).toEqual({
        code: 0,
        stdout: '2\n',
        stderr: expect.stringMatching(/disk (is )?full/),
      })
    },
  )

  test('a read-only managed folder is named by both, and nothing changes', async () => {
    const box = await managedMachine()
    const { command } = await carryover(box, 'setup')
    const readOnly = { as: 'root', bwrap: ['--ro-bind', box.path(MANAGED), MANAGED] }
    for (const run of ['carryover setup --yes', command]) {
      expect(await box.sh(run, readOnly)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/claude-code.*read-only/),
      })
    }
    expect(box.list(MANAGED)).toEqual(['managed-settings.json'])
  })

  test('settings that the user made read-only are not replaced', async () => {
    const box = await newMachine()
    box.write(SETTINGS, '{}', 0o444)
    for (const who of [{}, UNDER_SUDO]) {
      expect((await carryover(box, 'setup', who)).stderr).toContain(
        'settings.json cannot be written: permission is denied',
      )
    }
    expect(box.read(SETTINGS)).toBe('{}')
    expect(box.exists('~/.claude/carryover')).toBe(false)
  })

  test('several at once lose no key, and one more run settles it', async () => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    const { command } = await carryover(box, 'setup')
    const [setup, uninstall] = ['setup', 'uninstall'].map((name) => `carryover ${name} --root / --yes`)
    const settled = []
    for (const runs of [
      [setup, setup, command, command],
      [uninstall, uninstall, setup],
      [setup, uninstall, command],
    ]) {
      const { stderr } = await box.sh(`${runs.map((run) => `${run} &`).join('\n')}\nwait`, ROOT)
      expect(stderr).not.toContain('bug')
      expect(json(box, POLICY)).toMatchObject(JSON.parse(POLICY_TEXT))
      expect((await box.sh(setup, ROOT)).code).toBe(0)
      settled.push(stateOf(box))
    }
    expect(new Set(settled).size).toBe(1)
    expect((await box.carryover(['setup', '--yes'], ROOT)).stdout).toContain('will be a handoff')
    await box.sh(uninstall, ROOT)
    // A race can leave this folder empty and without a receipt, and then nothing says that it was not there before.
    expect(snapshot(box, MANAGED).filter(({ name }) => name !== 'marketplaces')).toEqual(before)
  })

  test("a setup that finds the plugin without a receipt does not take its folder for the machine's own", async () => {
    const box = await managedMachine()
    const before = snapshot(box, MANAGED)
    await carryover(box, 'setup --root /', ROOT)
    await box.sh(`rm -r ${MANAGED}/carryover`, ROOT)
    box.write(POLICY, POLICY_TEXT)
    await carryover(box, 'setup --root /', ROOT)
    await box.carryover(['uninstall', '--yes'], ROOT)
    expect(snapshot(box, MANAGED)).toEqual(before)
  })
}, ['root'])
