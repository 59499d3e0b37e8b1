// Where a git repository's working copies are. It reads git's own files, and runs no program.
import { basename, dirname, resolve } from 'node:path'
import { decode } from '../../src/shared/text.ts'
import { exists, nodeFiles } from './files.ts'

export const anyExists = async (paths: string[]): Promise<boolean> =>
  (await Promise.all(paths.map(exists))).includes(true)

/** The nearest folder from this one upwards for which one of some paths exists. */
export async function nearest(folder: string, pathsOf: (folder: string) => string[]): Promise<string | undefined> {
  if (await anyExists(pathsOf(folder))) return folder
  return folder === dirname(folder) ? undefined : nearest(dirname(folder), pathsOf)
}

export const topOf = (folder: string): Promise<string | undefined> => nearest(folder, (one) => [`${one}/.git`])

/** Where a file of git's own points, or undefined if there is no such file. */
async function targetOf(file: string): Promise<string | undefined> {
  const bytes = await nodeFiles.read(file).catch(() => {})
  return bytes ? resolve(dirname(file), decode(bytes).replace('gitdir:', '').trim()) : undefined
}

/** For a linked worktree, git's folder that it shares with the others. */
async function sharedWith(top: string): Promise<string | undefined> {
  const own = await targetOf(`${top}/.git`)
  return own && targetOf(`${own}/commondir`)
}

/** The top of the repository's main working copy. A bare one has none. */
export async function mainWorktreeOf(top: string): Promise<string | undefined> {
  const shared = await sharedWith(top)
  if (!shared) return top
  return basename(shared) === '.git' ? dirname(shared) : undefined
}

/** The top of each of a repository's working copies. */
export async function worktreesOf(top: string): Promise<string[]> {
  const common = (await sharedWith(top)) ?? (await targetOf(`${top}/.git`)) ?? resolve(top, '.git')
  const names = (await nodeFiles.list(`${common}/worktrees`).catch(() => {})) ?? []
  const marks = await Promise.all(names.map((name) => targetOf(`${common}/worktrees/${name}/gitdir`)))
  return [top, ...marks.flatMap((mark) => (mark ? dirname(mark) : [])), (await mainWorktreeOf(top)) ?? top]
}
