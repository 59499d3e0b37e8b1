import { lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { ProblemError } from '../../src/shared/problem.ts'

const MOST_LINKS = 40

const namesIn = (path: string): string[] =>
  path
    .replace(/^[a-z]:/i, '')
    .split(/[\\/]/)
    .filter((name) => name !== '' && name !== '.')

export function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path).isSymbolicLink() ? readlinkSync(path) : undefined
  } catch {
    return undefined
  }
}

/** The file at the end of a chain of links, even if it is not there yet. */
export function followLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)))
}

/** One name for a file, however it is reached. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return resolve(path)
  }
}

/** Where a machine's path lies in its image. Links are followed as that machine would, so none leads out of `root`. */
export function locateIn(root: string, path: string): string {
  const ahead = namesIn(path)
  let reached: string[] = []
  let links = 0
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const target = name === '..' ? undefined : linkTarget(join(root, ...reached, name))
    if (target === undefined) {
      reached = name === '..' ? reached.slice(0, -1) : [...reached, name]
      continue
    }
    if (++links > MOST_LINKS) throw new ProblemError(`${path} in ${root} is a loop of symbolic links.`, 'Fix the link.')
    if (target.startsWith('/')) reached = []
    ahead.unshift(...namesIn(target))
  }
  return join(root, ...reached)
}
