// Joins what git shows to what the conversation did, and keeps the two apart.
import { slashed } from '../paths.ts'
import type { FileState } from './ledger.ts'

/** More files of one kind than this, in one folder, are told as one line. */
const MOST_UNFOLDED = 8

/** One spelling of a path, for comparing. */
export const pathKey = (path: string): string => slashed(path).replace(/^[A-Z]:/, (drive) => drive.toLowerCase())

/** The innermost working copy that a path lies in. */
export const copyOf = <Copy extends { top: string }>(copies: readonly Copy[], path: string): Copy | undefined =>
  copies
    .filter(({ top }) => pathKey(path).startsWith(`${pathKey(top)}/`))
    .sort((a, b) => b.top.length - a.top.length)[0]

/** A changed file, from the top of its working copy. */
export interface ChangedFile extends FileState {
  /** Git does not track it. Generated files are mostly new, and real edits mostly not. */
  isNew?: boolean
}

/** The files with each crowd of one kind told as a pattern, from the deepest folders up. Single files come last. */
export function folded(files: readonly ChangedFile[]): FileState[] {
  let entries = files.map((file) => ({
    ...file,
    folders: file.path.split('/').slice(0, -1),
    ending: /[^/](\.\w+)$/.exec(file.path)?.[1] ?? '',
  }))
  const deepest = entries.reduce((most, { folders }) => Math.max(most, folders.length), 0)
  for (let depth = deepest; depth >= 0; depth--) {
    const groups = new Map<unknown, typeof entries>()
    for (const entry of entries) {
      const { folders, ending, state, isNew } = entry
      const key = folders.length < depth ? entry : [folders.slice(0, depth).join('/'), ending, state, isNew].join('\0')
      groups.get(key)?.push(entry) ?? groups.set(key, [entry])
    }
    entries = [...groups.values()].flatMap((group) => {
      const [first] = group
      if (!first || group.length <= MOST_UNFOLDED) return group
      const folders = first.folders.slice(0, depth)
      const count = group.reduce((total, entry) => total + (entry.count ?? 1), 0)
      return { ...first, folders, count, path: [...folders, `**/*${first.ending}`].join('/') }
    })
  }
  const rankOf = ({ count, state }: FileState): number => (count ? 0 : 2) + Number(state !== 'committed')
  return entries.map(({ path, state, count }) => ({ path, state, count })).sort((a, b) => rankOf(a) - rankOf(b))
}
