import type { Commit } from './commits.ts'

export const STATUS_ARGUMENTS = ['status', '--porcelain=v2', '--branch', '-z', '--untracked-files=all', '--no-renames']

/** The reflog holds what was committed in this working copy, and not what a pull brought in. */
export const reflogArguments = (since: number): string[] => [
  ...['log', '--walk-reflogs', '--grep-reflog=^\\(commit\\|cherry-pick\\|revert\\)', '--basic-regexp'],
  ...[
    `--since=@${Math.floor(since / 1000)}`,
    '--max-count=500',
    '--no-show-signature',
    '--no-renames',
    '--no-relative',
  ],
  ...['--name-only', '-z', '--format=%x01%h %s%x02%gs'],
]

/** How many fields come before the path, by the kind of entry: changed, unmerged, untracked. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 }

export function readStatus(output: string): { branch?: string; files: string[] } {
  const entries = output.split('\0')
  const branch = entries.find((entry) => entry.startsWith('# branch.head '))?.slice('# branch.head '.length)
  const files = entries.flatMap((entry) => {
    const fields = FIELDS[entry[0] ?? '']
    return fields ? entry.split(' ').slice(fields).join(' ') : []
  })
  // A working copy inside this one is listed as a folder.
  return { branch, files: files.filter((file) => !file.endsWith('/')) }
}

/** The commits, oldest first; those among them that an amend replaced; and the files that they changed. */
export function readReflog(output: string): { commits: Commit[]; amended: string[]; files: string[] } {
  const entries = output
    .split('\x01')
    .slice(1)
    .reverse()
    .map((entry) => {
      const [line = '', ...names] = entry.split('\0')
      const [commit = '', action = ''] = line.split('\x02')
      const [hash = '', ...subject] = commit.split(' ')
      return { hash, subject: subject.join(' '), isAmend: action.startsWith('commit (amend)'), names }
    })
  return {
    commits: entries.map(({ hash, subject }) => ({ hash, subject })),
    amended: entries.filter((_, index) => entries[index + 1]?.isAmend).map(({ hash }) => hash.slice(0, 7)),
    files: entries.flatMap(({ names }) => names.map((name) => name.replace(/^\n/, '')).filter(Boolean)),
  }
}
