// All that Carryover has stored for a user, for `uninstall --purge` and for doctor.
import { allProjects, referencesIn } from './listing.ts'
import { hasSharedFolder, type Store, sharedFolder, stateFolder } from './paths.ts'
import { rootKept, sharedFilesOf } from './prune.ts'
import { readRecord } from './record.ts'

/** The projects that handoffs were made in and that have a folder of ours, with one that the caller knows of. */
export async function rootsWithCopies(store: Store, known?: string): Promise<string[]> {
  const roots = new Set(known ? [known] : [])
  for (const project of await allProjects(store)) {
    let root = await rootKept(store, project)
    for (const reference of await referencesIn(store, [project])) root ??= (await readRecord(store, reference))?.root
    if (root) roots.add(root)
  }
  const haveOne = await Promise.all([...roots].map((root) => hasSharedFolder(store, root)))
  return [...roots].filter((_, index) => haveOne[index])
}

export interface Purge {
  folder: string
  /** Below the folder. A link is among them, and what it leads to is not. */
  files: string[]
  /** The deepest first. Each is removed only if that leaves it empty. */
  folders: string[]
}

async function everythingIn(store: Store, folder: string, into: Purge): Promise<Purge> {
  for (const name of (await store.files.list(folder)) ?? []) {
    const path = `${folder}/${name}`
    if ((await store.files.kindOf(path)) === 'folder') await everythingIn(store, path, into)
    else into.files.push(path)
  }
  if ((await store.files.kindOf(folder)) === 'folder') into.folders.push(folder)
  return into
}

/** The copies in projects, and then Carryover's whole folder, whose records say where those are. */
export async function findPurges(store: Store, known?: string): Promise<Purge[]> {
  const purges: Purge[] = []
  for (const root of await rootsWithCopies(store, known)) {
    const folder = sharedFolder(root)
    const files = (await sharedFilesOf(store, root, () => true)).map(([, path]) => path)
    const names = (await store.files.list(folder)) ?? []
    // Git goes on ignoring whatever else somebody has put there.
    if (names.includes('.gitignore') && names.length === files.length + 1) files.push(`${folder}/.gitignore`)
    purges.push({ folder, files, folders: [folder, `${root}/.carryover`] })
  }
  const folder = stateFolder(store.configFolder)
  purges.push(await everythingIn(store, folder, { folder, files: [], folders: [] }))
  return purges.filter(({ files }) => files.length > 0)
}

export async function purge(store: Store, purges: Purge[]): Promise<void> {
  for (const { files, folders } of purges) {
    for (const path of files) await store.files.remove(path)
    for (const path of folders) await store.files.remove(path).catch(() => {})
  }
}
