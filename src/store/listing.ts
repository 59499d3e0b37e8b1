// Finds handoffs by their names, so that nothing written inside a project's files decides what is read or deleted.
import { ignore, ProblemError } from '../shared/problem.ts'
import { readHandoff } from './handoffs.ts'
import {
  canonical,
  idOf,
  nameAsSpelled,
  projectFolder,
  projectOf,
  projectsFolder,
  type Store,
  sharedFolder,
  timeOf,
} from './paths.ts'
import { type HandoffRecord, readRecord, recordOf } from './record.ts'

const OUR_NAME =
  /^handoff-\d{8}T\d{6}Z(?:-\d+)?\.(?:md|html|json|shareable\.md|(?:data|ledger|pending)\.json)(?:\.\d+)?(?:\.\w+\.tmp)?$/
const SECOND_LENGTH = 'handoff-20270102T093000Z'.length

/** Within one second, `-10` comes after `-9`. */
export function newestFirst(one: string, other: string): number {
  const [a, b] = [idOf(one), idOf(other)]
  return (a.startsWith(b.slice(0, SECOND_LENGTH)) && b.length - a.length) || (a < b ? 1 : -1)
}

export const timeMsOf = (reference: string): number => Date.parse(timeOf(idOf(reference)))

/** The names of each handoff's files in a folder, by default the project's private one, by `PROJECT/ID`. */
export async function filesIn(
  store: Store,
  project: string,
  folder = projectFolder(store, project),
): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>()
  for (const name of (await store.files.list(folder))?.sort() ?? []) {
    if (!OUR_NAME.test(name)) continue
    const reference = `${project}/${name.slice(0, name.indexOf('.'))}`
    if (!found.get(reference)?.push(name) && timeMsOf(reference)) found.set(reference, [name])
  }
  return found
}

/** The names of the private folders that can hold a root's handoffs: format 1 went by how the drive was spelled. */
export function projectNames(root: string): string[] {
  const spelling = canonical(root)
  return [...new Set([spelling, spelling.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())])].map(nameAsSpelled)
}

/** The names of all private folders. A link among them is not followed. */
export async function allProjects(store: Store): Promise<string[]> {
  const names = (await store.files.list(projectsFolder(store))) ?? []
  const kinds = await Promise.all(names.map((name) => store.files.kindOf(projectFolder(store, name))))
  return names.filter((_, index) => kinds[index] === 'folder')
}

/** Newest first. */
export async function referencesIn(store: Store, projects: string[]): Promise<string[]> {
  const all = await Promise.all(projects.map((name) => filesIn(store, name)))
  return all.flatMap((found) => [...found.keys()]).sort(newestFirst)
}

/** A root's private folders, with those from before it was renamed: their root is gone, and their shareable copies are here. */
export async function projectsAt(store: Store, root: string): Promise<string[]> {
  const names = projectNames(root)
  const list = async (folder: string): Promise<string[]> => (await store.files.list(folder).catch(ignore)) ?? []
  const strays = new Set((await list(sharedFolder(root))).filter((name) => name.endsWith('.md')))
  // A record accounts for a copy too: 0.1.0 kept no Markdown beside it.
  for (const one of names)
    for (const name of await list(projectFolder(store, one))) strays.delete(name.replace(/json$/, 'md'))
  for (const reference of strays.size ? await referencesIn(store, await allProjects(store)) : []) {
    const name = projectOf(reference)
    const old =
      strays.has(`${idOf(reference)}.md`) && !names.includes(name) && (await readRecord(store, reference))?.root
    if (old && !(await store.files.stat(old))) names.push(name)
  }
  return names
}

/** A process that ended right after a handoff has left its data, and no record. */
export async function recordFor(store: Store, reference: string): Promise<HandoffRecord | undefined> {
  const record = await readRecord(store, reference)
  const saved = record ? undefined : await readHandoff(store, reference)
  return saved ? recordOf(reference, saved.handoff, await readRecord(store, saved.handoff.previous)) : record
}

/** A project's handoffs, newest first: at most so many, and none from before a time. */
export async function projectRecords(
  store: Store,
  root: string,
  most = Infinity,
  sinceMs = 0,
): Promise<HandoffRecord[]> {
  const records: HandoffRecord[] = []
  for (const reference of await referencesIn(store, await projectsAt(store, root))) {
    if (records.length >= most || timeMsOf(reference) < sinceMs) break
    const record = await recordFor(store, reference)
    if (record) records.push(record)
  }
  return records
}

/** The one that an id, the start of one or the path of one of its files names. */
export function referenceNamed(references: string[], name: string): string | undefined {
  const parts = name.split(/[\\/]/)
  const start = `handoff-${parts.at(-1)?.replace(/^handoff-|\..*/g, '')}`
  const matches = references.filter((reference) => idOf(reference).startsWith(start))
  const exact = matches.filter((reference) => idOf(reference) === start)
  // Two worktrees can each have a handoff of the same second.
  if (exact.length > 0 || parts.length > 1) return exact.find((one) => one.startsWith(`${parts.at(-2)}/`)) ?? exact[0]
  if (start === 'handoff-') return undefined
  if (matches.length <= 1) return matches[0]
  throw new ProblemError(`${matches.length} handoffs start with ${name}.`, 'Run "carryover handoffs" for the list.')
}
