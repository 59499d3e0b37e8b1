// Which handoffs the command means where it is run. It reads git's own files, and runs no program.
import { configFolderOf, nodeFiles, ownText } from '../../../platforms/node/files.ts'
import { anyExists, nearest, topOf, worktreesOf } from '../../../platforms/node/repository.ts'
import { PAGE_FILE } from '../../product/identity.ts'
import { allProjects, filesIn, projectNames, projectsAt } from '../../store/listing.ts'
import { canonical, projectFolder, type Store, sharedFolder } from '../../store/paths.ts'
import { readRecord } from '../../store/record.ts'

export interface Project {
  store: Store
  root: string
}

/** This code runs from dist/chunks, beside dist/plugin. */
export const pageTemplate = (): string => ownText(new URL(`../plugin/${PAGE_FILE}`, import.meta.url))

/** The nearest folder from here upwards that has handoffs, within this repository if there is one; else this folder. */
export async function thisProject(): Promise<Project> {
  const store = { files: nodeFiles, configFolder: configFolderOf() }
  const handoffFolders = (root: string): string[] => [
    sharedFolder(root),
    ...projectNames(root).map((name) => projectFolder(store, name)),
  ]
  const found = await nearest(process.cwd(), (folder) => [...handoffFolders(folder), `${folder}/.git`])
  return { store, root: found && (await anyExists(handoffFolders(found))) ? found : process.cwd() }
}

/**
 * The names of the private folders that hold a project's handoffs, also from before it was renamed. With `isWide`, those
 * of the repository's worktrees and subfolders too.
 */
export async function projectsOf({ store, root }: Project, isWide = true): Promise<string[]> {
  const top = await topOf(root)
  const tops = isWide && top ? (await worktreesOf(top)).map(canonical) : []
  const names = new Set([...(await projectsAt(store, root)), ...tops.flatMap(projectNames)])
  for (const name of tops.length > 0 ? await allProjects(store) : []) {
    const references = names.has(name) ? [] : [...(await filesIn(store, name)).keys()]
    let other: string | undefined
    for (const reference of references) other ??= (await readRecord(store, reference))?.root
    if (other && tops.includes(canonical((await topOf(other)) ?? ''))) names.add(name)
  }
  return [...names]
}
