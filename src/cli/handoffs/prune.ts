import { oneLine } from '../../shared/printable.ts'
import { DAY_MS, deleteHandoffs, handoffsBefore } from '../../viewer/prune.ts'
import { confirm, requirePerson } from '../ask.ts'
import { EXIT, type ExitCode, UsageError } from '../errors.ts'
import { entriesOf } from './entries.ts'
import { thisProject } from './project.ts'
import { tableOf } from './table.ts'

const UNITS_MS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS }

function ageMs(age: string): number {
  const [, count, unit = ''] = /^(\d+)([hdw])$/.exec(age.toLowerCase()) ?? []
  const unitMs = UNITS_MS[unit]
  if (!unitMs)
    throw new UsageError(`--older-than takes hours, days or weeks, such as 12h, 30d or 8w, and not "${age}".`)
  return Number(count) * unitMs
}

export async function run(flags: { olderThan: string; yes?: boolean }): Promise<ExitCode> {
  const cutoff = Date.now() - ageMs(flags.olderThan)
  const project = thisProject()
  const old = await handoffsBefore(project, cutoff)
  const which = `in ${oneLine(project.root)} older than ${flags.olderThan}`
  if (old.length === 0) {
    console.log(`There are no handoffs ${which}.`)
    return EXIT.done
  }
  console.log(`Handoffs ${which}:\n\n${tableOf(await entriesOf(project, old))}\n`)
  const count = old.length === 1 ? '1 handoff' : `${old.length} handoffs`
  if (!flags.yes) {
    requirePerson()
    await confirm(`Delete ${count}?`, false)
  }
  await deleteHandoffs(project, old)
  console.log(`Deleted ${count}.`)
  return EXIT.done
}
