// Which handoffs the command means where it is run. It reads git's own files, and runs no program.
import { dirname, resolve, sep } from 'node:path'
import { configFolderOf, exists, nodeFiles, ownText } from '../../../platforms/node/files.ts'
import { PAGE_FILE } from '../../product/identity.ts'
import { decode } from '../../shared/text.ts'
import { allProjects, filesIn, projectNames, projectsAt } from '../../store/listing.ts'
import { canonical, projectFolder, type Store, sharedFolder } from '../../store/paths.ts'
import { readRecord } from '../../store/record.ts'

export interface Project {
  store: Store
  root: string
}

/** This code runs from dist/chunks, beside dist/plugin. */
export const pageTemplate = (): string => ownText(new URL(`../plugin/${PAGE_FILE}`, import.meta.url))

const anyExists = async (paths: string[]): Promise<boolean> => (await Promise.all(paths.map(exists))).includes(true)

/** The nearest folder from this one upwards for which one of some paths exists. */
async function nearest(folder: string, pathsOf: (folder: string) => string[]): Promise<string | undefined> {
  if (await anyExists(pathsOf(folder))) return folder
  return folder === dirname(folder) ? undefined : nearest(dirname(folder), pathsOf)
}

const topOf = (folder: string): Promise<string | undefined> => nearest(folder, (one) => [`${one}/.git`])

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

/** Where a file of git's own points, or undefined if there is no such file. */
async function targetOf(file: string): Promise<string | undefined> {
  const bytes = await nodeFiles.read(file).catch(() => {})
  return bytes ? resolve(dirname(file), decode(bytes).replace('gitdir:', '').trim()) : undefined
}

/** The top of each of a repository's working copies. */
async function worktreesOf(top: string): Promise<string[]> {
  const own = (await targetOf(`${top}/.git`)) ?? resolve(top, '.git')
  const common = (await targetOf(`${own}/commondir`)) ?? own
  const names = (await nodeFiles.list(`${common}/worktrees`).catch(() => {})) ?? []
  const others = await Promise.all(names.map((name) => targetOf(`${common}/worktrees/${name}/gitdir`)))
  const marks = [...others, common.endsWith(`${sep}.git`) && common]
  return [top, ...marks.flatMap((mark) => (mark ? dirname(mark) : []))].map(canonical)
}

/**
 * The names of the private folders that hold a project's handoffs, also from before it was renamed. With `isWide`, those
 * of the repository's worktrees and subfolders too.
 */
export async function projectsOf({ store, root }: Project, isWide = true): Promise<string[]> {
  const top = await topOf(root)
  const tops = isWide && top ? await worktreesOf(top) : []
  const names = new Set([...(await projectsAt(store, root)), ...tops.flatMap(projectNames)])
  for (const name of tops.length > 0 ? await allProjects(store) : []) {
    const references = names.has(name) ? [] : [...(await filesIn(store, name)).keys()]
    let other: string | undefined
    for (const reference of references) other ??= (await readRecord(store, reference))?.root
    if (other && tops.includes(canonical((await topOf(other)) ?? ''))) names.add(name)
  }
  return [...names]
}
