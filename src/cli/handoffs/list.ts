import { oneLine } from '../../shared/text.ts'
import { filesIn, newestFirst, recordFor } from '../../store/listing.ts'
import { idOf, projectFolder, timeOf } from '../../store/paths.ts'
import { sharedFilesOf } from '../../store/prune.ts'
import { EXIT, type ExitCode } from '../command.ts'
import { type Project, projectsOf, thisProject } from './project.ts'
import { type ListedHandoff, tableOf } from './table.ts'

/** Newest first, without their records. A file in the project is listed by itself only if no private one has its id. */
export async function entriesOf(project: Project): Promise<ListedHandoff[]> {
  const { store, root } = project
  const entries: ListedHandoff[] = []
  for (const name of await projectsOf(project)) {
    const folder = projectFolder(store, name)
    for (const [reference, names] of await filesIn(store, name))
      entries.push({ reference, paths: names.map((one) => `${folder}/${one}`) })
  }
  const byId = new Map(entries.toReversed().map((entry) => [idOf(entry.reference), entry]))
  const lacksText = (reference: string): boolean =>
    !byId.get(idOf(reference))?.paths.some((path) => path.endsWith('.md'))
  for (const [reference, path] of await sharedFilesOf(store, root, lacksText)) {
    const entry = byId.get(idOf(reference)) ?? { reference, paths: [] }
    if (entry.paths.push(path) === 1) entries.push(entry)
    byId.set(idOf(reference), entry)
  }
  entries.sort((a, b) => newestFirst(a.reference, b.reference))
  // Each folder counts a second's handoffs by itself, so between folders only their records tell the order.
  const seconds = entries.map(({ reference }) => timeOf(idOf(reference)))
  const exact = new Map<ListedHandoff, number>()
  for (const [at, entry] of entries.entries()) {
    const isTied = seconds[at] === seconds[at - 1] || seconds[at] === seconds[at + 1]
    const record = isTied ? await recordFor(store, entry.reference) : undefined
    exact.set(entry, Date.parse(seconds[at] as string) + (Date.parse(record?.createdAt ?? '') % 1000 || 0))
  }
  return entries.sort((a, b) => (exact.get(b) as number) - (exact.get(a) as number))
}

/** One of its files: the private one, if there is one. */
export const pathOf = ({ reference, paths }: ListedHandoff, ending: string): string | undefined =>
  paths.find((path) => path.endsWith(`${idOf(reference)}${ending}`))

function jsonOf(entry: ListedHandoff): object {
  const { record, reference } = entry
  return {
    id: idOf(reference),
    createdAt: timeOf(idOf(reference)),
    goal: record?.goal ?? null,
    writer: record?.writer ?? null,
    mode: record?.mode ?? null,
    tokensBefore: record?.tokensBefore ?? null,
    tokensAfter: record?.tokensAfter ?? null,
    previous: record?.previous ? idOf(record.previous) : null,
    branch: record?.branch ?? null,
    project: record?.root ?? null,
    file: pathOf(entry, '.md') ?? null,
    page: pathOf(entry, '.html') ?? null,
    shareable: record?.shareable ?? null,
  }
}

export async function run(flags: { json?: boolean }): Promise<ExitCode> {
  const project = await thisProject()
  const entries = await entriesOf(project)
  for (const entry of entries) entry.record = await recordFor(project.store, entry.reference)
  if (flags.json) console.log(JSON.stringify({ schema: 1, root: project.root, handoffs: entries.map(jsonOf) }, null, 2))
  else if (entries.length > 0) console.log(tableOf(entries, project.root))
  else console.log(`There are no handoffs in ${oneLine(project.root)} yet.`)
  return EXIT.done
}
