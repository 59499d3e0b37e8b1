import { copyOf } from '../handoff/ledger/files.ts'
import type { Commit, Ledger } from '../handoff/ledger/ledger.ts'
import { relativeTo } from '../handoff/paths.ts'

interface ShownFile {
  /** From the project's root, or from the top of another working copy; absolute where it lies in neither. */
  path: string
  note: string
}

/** What a run did in one working copy. The `other` lists are what git alone shows, and may be someone else's. */
export interface CopyWork {
  /** Empty for the project's own copy; else ` in NAME (BRANCH)`, to end a heading. */
  place: string
  files: ShownFile[]
  otherFiles: ShownFile[]
  commits: Commit[]
  otherCommits: Commit[]
}

/** The ledger's files and commits for a person, by working copy, the project's first. */
export function workOf(ledger: Ledger, root: string): CopyWork[] {
  const { copies } = ledger
  const states = new Map(ledger.fileStates.map(({ path, state }) => [path, state]))
  return [undefined, ...copies.slice(1)].map((copy) => {
    const isHere = (path: string): boolean => (copyOf(copies, path) ?? copies[0]) === (copy ?? copies[0])
    const files = (all: { path: string; state?: string; count?: number }[]): ShownFile[] =>
      all
        .filter(({ path }) => isHere(path))
        .map(({ path, state = '', count }) => ({
          path: relativeTo(copy?.top ?? root, path),
          note: count ? `${count} files, ${state}` : state,
        }))
    const commits = (all: Commit[]): Commit[] => all.filter(({ top }) => isHere(`${top}/`))
    return {
      place: copy ? ` in ${copy.top.replace(/.*[\\/]/, '')}${copy.branch ? ` (${copy.branch})` : ''}` : '',
      files: files(ledger.editedFiles.map((path) => ({ path, state: states.get(path) }))),
      otherFiles: files(ledger.otherFiles),
      commits: commits(ledger.commits),
      otherCommits: commits(ledger.otherCommits),
    }
  })
}
