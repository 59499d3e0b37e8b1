import { ProblemError } from '../../shared/problem.ts'
import { decode, printable } from '../../shared/text.ts'
import { readHandoff, type Saved } from '../../store/handoffs.ts'
import { projectNames, referenceNamed } from '../../store/listing.ts'
import { markdownOf } from '../../store/markdown.ts'
import { idOf, projectOf } from '../../store/paths.ts'
import { EXIT, type ExitCode } from '../command.ts'
import { entriesOf, pathOf } from './list.ts'
import { type Project, thisProject } from './project.ts'
import type { ListedHandoff } from './table.ts'

const SEE_LIST = 'Run "carryover handoffs" for the list.'
const MOST_BYTES = 16 * 1024 * 1024

function latest(entries: ListedHandoff[], { root }: Project): ListedHandoff {
  // One with a record or data was made here; a file that came with the repository can claim any date.
  const own = entries.filter(({ paths }) => paths.some((path) => path.endsWith('.json')))
  const names = projectNames(root)
  const entry = own.find(({ reference }) => names.includes(projectOf(reference))) ?? own[0] ?? entries[0]
  if (entry) return entry
  throw new ProblemError(`There are no handoffs in ${root}.`, 'Run this in the folder where you start Claude Code.')
}

/** The handoff that an id, the start of one or a file's path names, or else the latest; and its data, if that is here. */
export async function chooseHandoff(project: Project, name?: string): Promise<{ entry: ListedHandoff; saved?: Saved }> {
  const entries = await entriesOf(project)
  const named =
    name !== undefined &&
    referenceNamed(
      entries.map(({ reference }) => reference),
      name,
    )
  const entry = name === undefined ? latest(entries, project) : entries.find(({ reference }) => reference === named)
  if (!entry) throw new ProblemError(`This project has no handoff ${name}.`, SEE_LIST)
  const saved = await readHandoff(project.store, entry.reference)
  if (saved?.isPartial)
    console.error(
      'An earlier handoff of this run is damaged or was removed by hand, so the ledger lacks what it added.',
    )
  return { entry, saved }
}

/** The text of a Markdown file: for a handoff of format 1, or one whose data is not here. */
export async function storedText({ store }: Project, entry: ListedHandoff, saved?: Saved): Promise<string | undefined> {
  const paths = [saved?.file, pathOf(entry, '.md')].filter((path) => path !== undefined)
  for (const path of paths) {
    const bytes =
      (await store.files.kindOf(path)) === 'file' && (await store.files.read(path, { length: MOST_BYTES + 1 }))
    if (bytes && bytes.length > MOST_BYTES)
      throw new ProblemError(`${path} is over 16 MiB, so it is no handoff.`, SEE_LIST)
    if (bytes) return decode(bytes)
  }
  if (saved) return undefined
  throw new ProblemError(`${idOf(entry.reference)} is damaged, or its files have been deleted or moved.`, SEE_LIST)
}

export async function run(id?: string): Promise<ExitCode> {
  const project = await thisProject()
  const { entry, saved } = await chooseHandoff(project, id)
  const stored = saved && !saved.isOld ? undefined : await storedText(project, entry, saved)
  console.log(printable(stored ?? (saved ? markdownOf(saved.handoff) : '')).trimEnd())
  return EXIT.done
}
