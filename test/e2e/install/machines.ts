import { hash } from 'node:crypto'
import { lstatSync, readFileSync } from 'node:fs'
import { newMachine } from '../../harness/index.ts'
import { DROP_INS, ID, MANAGED, POLICY, SETTINGS } from '../../harness/policies.ts'
import { installSudo } from '../../harness/sudo.ts'

export { ID, MANAGED, POLICY, SETTINGS }

export const DROP_IN = `${DROP_INS}/50-carryover.json`
export const ROOT = { as: 'root' }

export const POLICY_TEXT = '{\n    "permissions": { "deny": ["WebFetch"] },\n    "cleanupPeriodDays": 30\n}\n'

/** A machine with a local policy, where the user may use sudo. */
export async function managedMachine(policy = POLICY_TEXT, options = {}) {
  const box = await newMachine(options)
  box.write(POLICY, policy)
  installSudo(box, options)
  return box
}

/** Runs `carryover WORDS --yes --json`, and gives its answer with the exit code. */
export async function carryover(box, words, options) {
  const { code, stdout, stderr } = await box.carryover([...words.split(' '), '--yes', '--json'], options)
  return { code, stderr, ...(stdout && JSON.parse(stdout)) }
}

export const json = (box, path) => JSON.parse(box.read(path))

/** Every name below a folder, with its owner, mode and content. */
export function snapshot(box, folder) {
  return box.list(folder).map((name) => {
    const path = box.path(`${folder}/${name}`)
    const stats = lstatSync(path)
    return { name, uid: stats.uid, mode: stats.mode, digest: stats.isFile() && hash('sha256', readFileSync(path)) }
  })
}
