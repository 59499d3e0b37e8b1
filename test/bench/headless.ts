import { sum } from '../../src/handoff/tokens.ts'
import { compactionsAfter } from '../harness/stories.ts'
import { type Finding, withDeveloper } from './measure.ts'

const AT_ONCE = 5
const RUNS_EACH = 10

/** `claude -p /handoff` races the process's own exit, so it is tried many times, on a loaded machine. */
export async function headlessHandoffs(): Promise<Finding[]> {
  const counts = Array.from({ length: AT_ONCE }, () => withDeveloper({}, (dev) => compactionsAfter(dev, RUNS_EACH)))
  const [done, all] = [sum(await Promise.all(counts)), AT_ONCE * RUNS_EACH]
  const what = `-p /handoff compacts before the process ends, ${AT_ONCE} at once`
  return [{ what, measured: `${done} of ${all}`, goal: 'every time', isMet: done === all }]
}
