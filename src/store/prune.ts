// What `keepDays`, `cleanupPeriodDays` and `carryover handoffs prune` delete, and how.
import { ignore } from '../shared/problem.ts'
import { readData, readHandoff, storeWhole } from './handoffs.ts'
import { readJson, removeJson, writeJson } from './json.ts'
import { filesIn, newestFirst, recordFor, referencesIn, timeMsOf } from './listing.ts'
import {
  hasSharedFolder,
  linksFolder,
  projectFolder,
  projectName,
  projectOf,
  projectsFolder,
  type Store,
  sessionsFolder,
  sharedFolder,
} from './paths.ts'
import type { HandoffRecord } from './record.ts'
import { MOST_EARLIER } from './run.ts'
import { type Note, readPointer } from './sessions.ts'

export const DAY_MS = 86_400_000

export interface Scope {
  /** The names of private folders. */
  projects: string[]
  /** Folders to look for shareable copies in, besides those that the handoffs name. */
  roots: string[]
  /** What was made before this time goes: of the private copies, and of the copies in projects. */
  beforeMs: number
  sharedBeforeMs: number
  /** Whether a handoff stays while a conversation that came from it has been resumed since that time. */
  sparesResumed?: boolean
}

export interface Doomed {
  /** Newest first. */
  handoffs: { reference: string; record?: HandoffRecord; paths: string[] }[]
  /** Drafts, and messages that an interrupted fresh session left. */
  notes: string[]
}

async function pathsIn(store: Store, folder: string): Promise<string[]> {
  return ((await store.files.list(folder)) ?? []).map((name) => `${folder}/${name}`)
}

const rootFile = (store: Store, project: string): string => `${projectsFolder(store)}/${project}/root.json`

/** Where a project lies whose private copies were pruned while copies in the project stayed. */
export async function rootKept(store: Store, project: string): Promise<string | undefined> {
  const root = (await readJson<{ root: string }>(store, rootFile(store, project)))?.root
  return typeof root === 'string' ? root : undefined
}

/** The regular files of each handoff in a project's own folder. */
export async function sharedFilesOf(
  store: Store,
  root: string,
  isWanted: (reference: string) => boolean,
): Promise<[string, string][]> {
  const found: [string, string][] = []
  const all = (await hasSharedFolder(store, root)) ? await filesIn(store, projectName(root), sharedFolder(root)) : []
  for (const [reference, names] of all) {
    for (const name of isWanted(reference) ? names : []) {
      const path = `${sharedFolder(root)}/${name}`
      if (/^[^.]+\.(?:md|html)$/.test(name) && (await store.files.kindOf(path)) === 'file')
        found.push([reference, path])
    }
  }
  return found
}

export async function findDoomed(store: Store, scope: Scope): Promise<Doomed> {
  const spared = new Set<string>()
  const notes: string[] = []
  for (const path of await pathsIn(store, sessionsFolder(store))) {
    if (/\.(?:draft|pending)\.json(?:\.\w+\.tmp)?$/.test(path)) {
      const { savedAt = 0, project } = (await readJson<Note>(store, path)) ?? {}
      if (savedAt < scope.beforeMs && (!project || scope.projects.includes(project))) notes.push(path)
    } else if (scope.sparesResumed) {
      const pointer = await readPointer(store, path)
      if (pointer && (pointer.resumedAt ?? 0) >= scope.beforeMs) spared.add(pointer.reference)
    }
  }
  const isBefore = (reference: string, time: number): boolean => timeMsOf(reference) < time && !spared.has(reference)
  const handoffs = new Map<string, Doomed['handoffs'][number]>()
  const roots = new Set(scope.roots)
  for (const project of scope.projects) {
    const folder = projectFolder(store, project)
    const root = await rootKept(store, project)
    if (root) roots.add(root)
    for (const [reference, names] of await filesIn(store, project)) {
      if (!isBefore(reference, scope.beforeMs)) continue
      const record = await recordFor(store, reference)
      handoffs.set(reference, { reference, record, paths: names.map((name) => `${folder}/${name}`) })
      if (record?.root) roots.add(record.root)
    }
  }
  for (const root of roots) {
    for (const [reference, path] of await sharedFilesOf(store, root, (one) => isBefore(one, scope.sharedBeforeMs))) {
      handoffs.set(reference, handoffs.get(reference) ?? { reference, paths: [] })
      handoffs.get(reference)?.paths.unshift(path)
    }
  }
  return { handoffs: [...handoffs.values()].sort((a, b) => newestFirst(a.reference, b.reference)), notes }
}

/** Those that stay, and that build on one that goes or may show it on their page. */
async function touchedBy(store: Store, { handoffs }: Doomed, gone: Set<string>): Promise<string[]> {
  const going = handoffs.flatMap(({ record }) => record ?? [])
  const references = new Set(await referencesIn(store, [...new Set([...gone].map(projectOf))]))
  const touched: string[] = []
  for (const reference of references) {
    const record = await recordFor(store, reference)
    if (!record) continue
    // A run can go on in another project, and a page of format 1 lists all of its run.
    const { run, position, oldFolder, previous = '', next } = record
    if (
      !gone.has(previous) &&
      !going.some((one) => one.run === run && (oldFolder || position <= one.position + MOST_EARLIER))
    )
      continue
    for (const other of gone.has(reference) ? [previous, ...next] : next) references.add(other)
    if (!gone.has(reference)) touched.push(reference)
  }
  return touched
}

/** Deletes them with their pointers and links, and has the files that showed them drawn again. */
export async function deleteDoomed(
  store: Store,
  doomed: Doomed,
  redraw: (references: string[]) => Promise<void>,
): Promise<void> {
  const own = doomed.handoffs.filter(({ paths }) => paths.some((path) => path.startsWith(projectsFolder(store))))
  const gone = new Set(own.map(({ reference }) => reference))
  const touched = await touchedBy(store, doomed, gone)
  // First of all, whatever builds on one that goes gets all of its ledger.
  for (const reference of touched) {
    const data = await readData(store, reference)
    const saved = data?.hasBase && gone.has(data.handoff.previous ?? '') && (await readHandoff(store, reference))
    if (saved) await storeWhole(store, saved)
  }
  for (const path of doomed.handoffs.flatMap(({ paths }) => paths)) await store.files.remove(path)
  for (const path of doomed.notes) await removeJson(store, path)
  for (const folder of gone.size > 0 ? [sessionsFolder(store), linksFolder(store)] : []) {
    for (const path of await pathsIn(store, folder)) {
      if (gone.has((await readPointer(store, path))?.reference ?? '')) await store.files.remove(path)
    }
  }
  for (const project of new Set(doomed.handoffs.map(({ reference }) => projectOf(reference)))) {
    const root =
      own.find(({ reference, record }) => projectOf(reference) === project && record?.root)?.record?.root ??
      (await rootKept(store, project))
    const isLast = root && (await referencesIn(store, [project])).length === 0
    if (isLast && (await sharedFilesOf(store, root, () => true)).length > 0)
      await writeJson(store, rootFile(store, project), { format: 1, root })
    else await store.files.remove(rootFile(store, project))
    // A folder's name tells the project's path, so an empty one goes too.
    await store.files.remove(projectFolder(store, project)).catch(ignore)
  }
  if (touched.length > 0) await redraw(touched)
}
