// How git is asked, and what it answers.
import { type Call, stringIn } from '../conversation/exchange.ts'
import type { Commit, FileState } from './ledger.ts'

/** A changed file, from the top of its working copy. */
export interface ChangedFile extends FileState {
  /** Git does not track it. Generated files are mostly new, and real edits mostly not. */
  isNew?: boolean
  /** It comes from `status`, which does not say when it changed. */
  isDirty?: boolean
}

/**
 * A repository's configuration can name programs for git to run. These turn off its file system monitor and its pager;
 * with no lock git writes no index and so calls no hook; with no protocol a partial clone fetches nothing.
 */
export const GIT = ['git', '--no-optional-locks', '--no-pager', '--literal-pathspecs', '-c', 'core.fsmonitor=']
export const GIT_ENVIRONMENT = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' }

export const FILTER_ARGUMENTS = ['config', '-z', '--name-only', '--get-regexp', '^filter\\.']

/**
 * `status` puts files through their filters, so each filter's settings are emptied. Undefined where one has a name that
 * a command line may not carry as it is. Submodules have configurations of their own, and are not entered.
 */
export function statusArguments(filterKeys: string): string[] | undefined {
  if (/[^\0 -~]|=/.test(filterKeys)) return undefined
  return [
    ...filterKeys.split('\0').flatMap((key) => (key ? ['-c', `${key}=`] : [])),
    ...'status --porcelain=v2 --branch -z --untracked-files=all --no-renames --no-ahead-behind'.split(' '),
    '--ignore-submodules=all',
  ]
}

/** The reflog holds what was committed in this working copy, and not what a pull brought in. */
export const reflogArguments = (since: number): string[] => [
  ...['log', '--walk-reflogs', '--grep-reflog=^\\(commit\\|cherry-pick\\|revert\\)', '--basic-regexp'],
  `--since=@${Math.floor(since / 1000)}`,
  ...'--max-count=500 --no-show-signature --no-renames --no-relative --name-status -z'.split(' '),
  '--format=%x01%h %s%x02%gs',
]

/** How many fields come before the path, by the kind of entry: changed, unmerged, untracked. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 }

export function readStatus(output: string): { branch?: string; files: ChangedFile[] } {
  const entries = output.split('\0').slice(0, -1)
  const branch = entries.find((entry) => entry.startsWith('# branch.head '))?.slice('# branch.head '.length)
  const files = entries.flatMap((entry): ChangedFile | [] => {
    const fields = FIELDS[entry[0] ?? '']
    // A working copy inside this one is listed as a folder.
    if (!fields || entry.endsWith('/')) return []
    const state = /^1 .?D/.test(entry) ? 'deleted' : 'uncommitted'
    return { path: entry.split(' ').slice(fields).join(' '), state, isDirty: true, isNew: /^(?:\?|1 A)/.test(entry) }
  })
  return { branch, files }
}

/** The commits, oldest first; those among them that an amend replaced; and the files that they changed. */
export function readReflog(output: string): { commits: Commit[]; amended: string[]; files: ChangedFile[] } {
  const entries = output
    .split('\x01')
    .slice(1)
    .reverse()
    .map((entry) => {
      const [commit = '', action = ''] = entry.split('\0', 1)[0]?.split('\x02') ?? []
      const [hash = '', ...subject] = commit.split(' ')
      const files = [...entry.matchAll(/\0\n?([A-Z])\0([^\0]+)/g)].map(
        ([, change, path = '']): ChangedFile => ({
          path,
          state: change === 'D' ? 'deleted' : 'committed',
          isNew: change === 'A',
        }),
      )
      return { hash, subject: subject.join(' '), isAmend: action.startsWith('commit (amend)'), files }
    })
  return {
    commits: entries.map(({ hash, subject }) => ({ hash, subject })),
    amended: entries.filter((_, index) => entries[index + 1]?.isAmend).map(shortHash),
    files: entries.flatMap(({ files }) => files),
  }
}

/** How git announces a commit: `[main (root-commit) 1a2b3c4] Subject`. */
const ANNOUNCEMENT = /^\[(detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)$/gm

/** The commits that the calls' own output announces, in any repository. */
export const commitsIn = (calls: readonly Call[]): (Commit & { branch: string })[] =>
  calls
    .filter(({ input }) => /\b(?:git|commit)\b/.test(stringIn(input.command)))
    .flatMap(({ output }) => [...output.matchAll(ANNOUNCEMENT)])
    .map(([, branch = '', hash = '', subject = '']) => ({ branch, hash, subject: subject.trim() }))

/** Git abbreviates one hash to different lengths. */
export const shortHash = ({ hash }: { hash: string }): string => hash.slice(0, 7)

/** Each commit once, where it first stood. */
export const distinctCommits = (commits: readonly Commit[]): Commit[] => [
  ...new Map(commits.map(({ hash, subject, top }) => [shortHash({ hash }), { hash, subject, top }])).values(),
]
