import type { EngineInterface } from 'claude-code'
import { privateFolder, projectFolder } from '../../handoff/locations.ts'
import { relativeTo, slashed } from '../../handoff/paths.ts'
import type { State } from '../state.ts'

/** Where a path really lies, given from the root with forward slashes; undefined when a link leads it outside. */
export async function placeUnder($: EngineInterface, root: string, path: string): Promise<string | undefined> {
  const [top, place] = await Promise.all(
    [root, path].map(async (one) => (await $.fs.stat(one, { resolve: true }).catch(() => undefined))?.realPath),
  )
  return top && place && relativeTo(top, place) !== place ? slashed(relativeTo(top, place)) : undefined
}

/** The folder for the next handoff's file, made if need be. It rejects where a repository has put something in its place. */
export async function readyFolder($: EngineInterface, state: State): Promise<string> {
  const root = await $.session.root()
  // The client removes a worktree of its own when the work there is done, and the file would go with it.
  const isShortLived = slashed(root).includes('/.claude/worktrees/')
  if (state.options.storage === 'private' || isShortLived) return privateFolder(state.configFolder, root)
  const folder = projectFolder(root)
  const paths = [folder.slice(0, folder.lastIndexOf('/')), folder, `${folder}/.gitignore`]
  const [parent, own, ignore] = await Promise.all(paths.map((path) => $.fs.stat(path).catch(() => undefined)))
  for (const [index, stat] of [parent, own].entries()) {
    if (!stat || (stat.kind === 'dir' && !stat.isLink)) continue
    const found = stat.isLink ? 'a symbolic link' : 'not a folder'
    throw new Error(`${paths[index]} is ${found}; remove it, or set the storage option to private`)
  }
  if (!ignore) await $.fs.write(`${folder}/.gitignore`, '*\n', { ifVersion: 0 })
  return folder
}
