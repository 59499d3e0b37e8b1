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
  /** Those of its files that exist: the project's first. */
  files: string[]
}

export const privateFolderOf = ({ configFolder, root }: Project): string => privateFolder(configFolder, root)

/** When a handoff was made, in ISO form, from its id. */
export const timeOf = (id: string): string =>
  id.replace(/^handoff-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z.*/, '$1-$2-$3T$4:$5:$6Z')

const SECOND_LENGTH = 'handoff-20270102T093000Z'.length

/** Within one second, `-10` comes after `-9`. */
function byTime(one: string, other: string): number {
  const isSameSecond = one.startsWith(other.slice(0, SECOND_LENGTH))
  return (isSameSecond && one.length - other.length) || (one < other ? -1 : 1)
}

/** Oldest first. */
export async function storedHandoffs(project: Project): Promise<StoredHandoff[]> {
  const folders = [projectFolder(project.root), privateFolderOf(project)] as const
  const paths = new Set<string>()
  const ids = new Set<string>()
  for (const folder of folders) {
    if (!(await isOwnFolder(project.disk, folder))) continue
    for (const name of await project.disk.list(folder)) {
      paths.add(`${folder}/${name}`)
      ids.add(name.slice(0, name.indexOf('.')))
    }
  }
  // `storage` may have been either when a handoff was made.
  const namesOf = (id: string): string[] => [...new Set(folders.flatMap((folder) => filesOf(id, folder, folders[1])))]
  return [...ids]
    .filter((id) => HANDOFF_ID.test(id) && !Number.isNaN(Date.parse(timeOf(id))))
    .sort(byTime)
    .map((id) => ({ id, files: namesOf(id).filter((path) => paths.has(path)) }))
    .filter(({ files }) => files.length > 0)
}

export const fileOf = ({ id, files }: StoredHandoff, extension: 'md' | 'html' | 'json'): string | undefined =>
  files.find((path) => path.endsWith(`/${id}.${extension}`))
