// What root checks before it writes below the managed folder. templates/plan-functions.sh makes the same checks.
import { chmodSync, lchownSync, lstatSync, readdirSync, rmdirSync, type Stats, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { ProblemError } from '../../src/shared/problem.ts'
import { canUsersRead, canUsersWrite } from '../platform.ts'
import { statOf } from './files.ts'

export const lookAt = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false })

const isExposed = (stats: Stats): boolean => stats.isSymbolicLink() || canUsersWrite(statOf(stats)) === true

/** Throws unless root alone controls each folder on the way to a path. Otherwise a user could redirect our writes. */
export function trustWayTo(folder: string, path: string): void {
  const names = path.split('/')
  for (const depth of names.keys()) {
    const way = join(folder, ...names.slice(0, depth))
    const stats = lookAt(way)
    if (stats && isExposed(stats)) {
      throw new ProblemError(
        `${way} is a link, or someone other than root can write it.`,
        "Make it a folder of root's with mode 755, then try again.",
      )
    }
  }
}

export function requireEnterable(folder: string): void {
  if (((lookAt(folder)?.mode ?? 0o001) & 0o011) !== 0) return
  throw new ProblemError(`Users cannot enter ${folder}, so they could not load the plugin.`, 'Give it mode 755.')
}

/** Whether root alone can write all of it, and everyone can read it. */
export function isSound(path: string): boolean {
  const stats = lookAt(path)
  if (!stats) return true
  if (isExposed(stats) || !canUsersRead(statOf(stats))) return false
  return !stats.isDirectory() || readdirSync(path).every((name) => isSound(join(path, name)))
}

/** Removes a tree that users may be able to write. Each folder is taken from them first, so none can swap in a link. */
export function seizeAndRemove(path: string): void {
  const stats = lookAt(path)
  if (!stats) return
  if (!stats.isDirectory()) {
    unlinkSync(path)
    return
  }
  lchownSync(path, 0, 0)
  chmodSync(path, 0o700)
  for (const name of readdirSync(path)) seizeAndRemove(join(path, name))
  rmdirSync(path)
}
