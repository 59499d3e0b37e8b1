import { counted } from '../../handoff/markdown.ts'
import { oneLine } from '../../shared/text.ts'
import { allProjects } from '../../store/listing.ts'
import { DAY_MS, deleteDoomed, findDoomed } from '../../store/prune.ts'
import { draw } from '../../viewer/draw.ts'
import { confirm, requirePerson } from '../ask.ts'
import { EXIT, type ExitCode, UsageError } from '../command.ts'
import { pageTemplate, projectsOf, thisProject } from './project.ts'
import { tableOf } from './table.ts'

const UNITS_MS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS }

function ageMs(age: string): number {
  const [, count, unit = ''] = /^(\d+)([hdw])$/.exec(age.toLowerCase()) ?? []
  const unitMs = UNITS_MS[unit]
  if (!unitMs)
    throw new UsageError(`--older-than takes hours, days or weeks, such as 12h, 30d or 8w, and not "${age}".`)
  return Number(count) * unitMs
}

const IN_USE =
  'A conversation that began from one of these loses the pins, words and recall from before it at its next handoff.'

export async function run(flags: { olderThan: string; allProjects?: boolean; yes?: boolean }): Promise<ExitCode> {
  const beforeMs = Date.now() - ageMs(flags.olderThan)
  const project = await thisProject()
  const { store, root } = project
  const projects = await (flags.allProjects ? allProjects(store) : projectsOf(project, false))
  const doomed = await findDoomed(store, { projects, roots: [root], beforeMs, sharedBeforeMs: beforeMs })
  const { handoffs, notes } = doomed
  const which = `in ${flags.allProjects ? 'any project' : oneLine(root)} older than ${flags.olderThan}`
  if (handoffs.length + notes.length === 0) {
    console.log(`There are no handoffs ${which}.`)
    return EXIT.done
  }
  if (handoffs.length > 0)
    console.log(`Handoffs ${which}:\n\n${tableOf(handoffs, flags.allProjects ? undefined : root)}\n`)
  if (handoffs.length > 0) console.log(`${IN_USE}\n`)
  const count = counted(handoffs.length, 'handoff') + (notes.length > 0 ? ` and ${counted(notes.length, 'draft')}` : '')
  if (!flags.yes) {
    requirePerson()
    await confirm(`Delete ${count}?`, false)
  }
  await deleteDoomed(store, doomed, (references) => draw(store, pageTemplate(), references))
  console.log(`Deleted ${count}.`)
  return EXIT.done
}
