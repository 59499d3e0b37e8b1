// Finds a project's handoffs by their names alone, so that nothing written inside a file decides what is read or deleted.
import { filesOf, HANDOFF_ID, privateFolder, projectFolder } from '../handoff/locations.ts'
import { type Disk, isOwnFolder } from './disk.ts'

export interface Project {
  disk: Disk
  root: string
  configFolder: string
}

export interface StoredHandoff {
  id: string
  /** Those of its files that exist, the project's first. */
  files: { folder: string; ending: string }[]
}

export const privateFolderOf = ({ configFolder, root }: Project): string => privateFolder(configFolder, root)

/** The folders that can hold this project's handoffs, under either `storage`, and are really there. */
export async function ownFolders(project: Project): Promise<string[]> {
  const folders = [projectFolder(project.root), privateFolderOf(project)]
  const areOwn = await Promise.all(folders.map((folder) => isOwnFolder(project.disk, folder)))
  return folders.filter((_, index) => areOwn[index])
}

/** When a handoff was made: `2027-01-02T09:30:00Z` for `handoff-20270102T093000Z`. */
export const timeOf = (id: string): string =>
  `${id.slice(8, 12)}-${id.slice(12, 14)}-${id.slice(14, 19)}:${id.slice(19, 21)}:${id.slice(21, 24)}`

const SECOND_LENGTH = 'handoff-20270102T093000Z'.length

/** Within one second, `-10` comes after `-9`. */
function byTime({ id: one }: StoredHandoff, { id: other }: StoredHandoff): number {
  const isSameSecond = one.startsWith(other.slice(0, SECOND_LENGTH))
  return (isSameSecond && one.length - other.length) || (one < other ? -1 : 1)
}

/** How the names of a handoff's files in this folder end, such as `.md`. */
const endingsIn = (folder: string, privateFolder: string): string[] =>
  filesOf('', folder, privateFolder).flatMap((path) =>
    path.startsWith(`${folder}/.`) ? path.slice(folder.length + 1) : [],
  )

/** Oldest first. */
export async function storedHandoffs(project: Project): Promise<StoredHandoff[]> {
  const handoffs = new Map<string, StoredHandoff>()
  for (const folder of await ownFolders(project)) {
    const endings = endingsIn(folder, privateFolderOf(project))
    for (const name of await project.disk.list(folder)) {
      const dot = name.indexOf('.')
      const [id, ending] = [name.slice(0, dot), name.slice(dot)]
      if (!endings.includes(ending)) continue
      if (!handoffs.has(id)) handoffs.set(id, { id, files: [] })
      handoffs.get(id)?.files.push({ folder, ending })
    }
  }
  return [...handoffs.values()]
    .filter(({ id }) => HANDOFF_ID.test(id) && !Number.isNaN(Date.parse(timeOf(id))))
    .sort(byTime)
}

export const pathsOf = ({ id, files }: StoredHandoff): string[] =>
  files.map(({ folder, ending }) => `${folder}/${id}${ending}`)

export function fileOf({ id, files }: StoredHandoff, ending: '.md' | '.html' | '.json'): string | undefined {
  const file = files.find((one) => one.ending === ending)
  return file && `${file.folder}/${id}${ending}`
}
