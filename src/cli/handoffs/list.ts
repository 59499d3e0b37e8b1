import { oneLine } from '../../shared/printable.ts'
import { fileOf, storedHandoffs, timeOf } from '../../viewer/stored.ts'
import { EXIT, type ExitCode } from '../errors.ts'
import { type Entry, entriesOf } from './entries.ts'
import { thisProject } from './project.ts'
import { tableOf } from './table.ts'

function jsonOf(entry: Entry): object {
  const { id, record } = entry
  return {
    id,
    createdAt: timeOf(id),
    goal: record?.goal ?? null,
    writer: record?.writer ?? null,
    mode: record?.mode ?? null,
    tokensBefore: record?.tokensBefore ?? null,
    tokensAfter: record?.tokensAfter ?? null,
    previous: record?.previous ?? null,
    file: fileOf(entry, '.md') ?? null,
    page: fileOf(entry, '.html') ?? null,
  }
}

export async function run(flags: { json?: boolean }): Promise<ExitCode> {
  const project = thisProject()
  const entries = await entriesOf(project, await storedHandoffs(project))
  if (flags.json) console.log(JSON.stringify({ schema: 1, root: project.root, handoffs: entries.map(jsonOf) }, null, 2))
  else console.log(entries.length > 0 ? tableOf(entries) : `There are no handoffs in ${oneLine(project.root)} yet.`)
  return EXIT.done
}
