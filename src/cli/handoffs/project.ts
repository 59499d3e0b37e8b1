// Which handoffs the command means where it is run. It reads git's own files, and runs no program.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, resolve, sep } from 'node:path'
import { configFolderOf, nodeFiles } from '../../../platforms/node/files.ts'
import { PAGE_FILE } from '../../product/identity.ts'
import { filesIn, projectNames } from '../../store/listing.ts'
import { canonical, fileOf, idOf, projectsFolder, type Store, sharedFolder } from '../../store/paths.ts'
import { allProjects } from '../../store/prune.ts'
import { readRecord } from '../../store/record.ts'

export interface Project {
  store: Store
  root: string
}

/** This code runs from dist/chunks, beside dist/plugin. */
export const pageTemplate = (): string => readFileSync(new URL(`../plugin/${PAGE_FILE}`, import.meta.url), 'utf8')

/** The nearest folder from this one upwards that passes a test. */
function nearest(folder: string, test: (folder: string) => boolean): string | undefined {
  if (test(folder)) return folder
  return folder === dirname(folder) ? undefined : nearest(dirname(folder), test)
}

const topOf = (folder: string): string | undefined => nearest(folder, (one) => existsSync(`${one}/.git`))

/** The nearest folder from here upwards that has handoffs, within this repository if there is one; else this folder. */
export function thisProject(): Project {
  const store = { files: nodeFiles, configFolder: configFolderOf() }
  const hasHandoffs = (root: string): boolean =>
    [sharedFolder(root), ...projectNames(root).map((name) => `${projectsFolder(store)}/${name}`)].some(existsSync)
  const found = nearest(process.cwd(), (folder) => hasHandoffs(folder) || existsSync(`${folder}/.git`))
  return { store, root: found && hasHandoffs(found) ? found : process.cwd() }
}

/** Where a file of git's own points, or undefined if there is no such file. */
function targetOf(file: string): string | undefined {
  try {
    return resolve(dirname(file), readFileSync(file, 'utf8').replace('gitdir:', '').trim())
  } catch {
    return undefined
  }
}

/** The top of each of a repository's working copies. */
function worktreesOf(top: string): string[] {
  const own = targetOf(`${top}/.git`) ?? resolve(top, '.git')
  const common = targetOf(`${own}/commondir`) ?? own
  const names = existsSync(`${common}/worktrees`) ? readdirSync(`${common}/worktrees`) : []
  const others = names.flatMap((name) => targetOf(`${common}/worktrees/${name}/gitdir`) ?? [])
  return [top, ...[...others, ...(common.endsWith(`${sep}.git`) ? [common] : [])].map(dirname)].map(canonical)
}

/**
 * The names of the private folders that hold a project's handoffs, also from before it was renamed. With `isWide`, those
 * of the repository's worktrees and subfolders too.
 */
export async function projectsOf({ store, root }: Project, isWide = true): Promise<string[]> {
  const top = topOf(root)
  const tops = isWide && top ? worktreesOf(top) : []
  const names = new Set([root, ...tops].flatMap(projectNames))
  // A copy here that this folder's own handoffs do not account for came from elsewhere.
  const movedHere = (id: string): boolean =>
    existsSync(`${sharedFolder(root)}/${id}.md`) &&
    !projectNames(root).some((name) => existsSync(fileOf(store, `${name}/${id}`, '.json')))
  for (const name of await allProjects(store)) {
    const references = names.has(name)
      ? []
      : [...(await filesIn(store, `${projectsFolder(store)}/${name}`, name)).keys()]
    let other: string | undefined
    for (const reference of references) other ??= (await readRecord(store, reference))?.root
    if (!other) continue
    const wasRenamed = !existsSync(other) && references.map(idOf).some(movedHere)
    if (wasRenamed || tops.includes(canonical(topOf(other) ?? ''))) names.add(name)
  }
  return [...names]
}
