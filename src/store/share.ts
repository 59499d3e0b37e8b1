// Where the shareable copy goes.

import { decode } from '../shared/text.ts'
import type { Saved } from './handoffs.ts'
import { replaceFile } from './json.ts'
import { HEADING } from './markdown.ts'
import { hasSharedFolder, type Store, sharedFolder } from './paths.ts'

/** Writes it into the project and gives its path, unless the project is gone or will be. No link is followed. */
export async function writeIntoProject(store: Store, { handoff }: Saved, text: string): Promise<string | undefined> {
  const { files } = store
  const { id, setting, change } = handoff
  const { root } = setting
  if (change) {
    const folder = `${root}/${change.folder}`
    if ((await files.kindOf(folder)) !== 'folder') return undefined
    const path = `${folder}/handoff.md`
    const start = (await files.kindOf(path)) === 'file' && (await files.read(path, { length: 40 }))
    // One that somebody wrote by hand stays.
    if (!start || decode(start).startsWith(HEADING)) return replaceFile(store, path, text).then(() => path)
  }
  // The client removes a worktree of its own when the work there is done.
  if (/[\\/]\.claude[\\/]worktrees[\\/]/.test(root) || !(await files.stat(root))) return undefined
  const folder = sharedFolder(root)
  for (const path of (await hasSharedFolder(store, root)) ? [] : [`${root}/.carryover`, folder]) {
    if (((await files.kindOf(path)) ?? 'folder') !== 'folder')
      throw new Error(`${path} is a link or a file; remove it, or set the storage option to private`)
  }
  if (!(await files.kindOf(`${folder}/.gitignore`))) await files.create(`${folder}/.gitignore`, '*\n')
  await replaceFile(store, `${folder}/${id}.md`, text)
  return `${folder}/${id}.md`
}
