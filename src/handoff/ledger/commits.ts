import { type Call, stringIn } from '../conversation/exchange.ts'
import type { Commit } from './ledger.ts'

export type { Commit }

/** How git announces a commit: `[main (root-commit) 1a2b3c4] Subject`. */
const ANNOUNCEMENT = /^\[(detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)$/gm

/** The commits that the calls' own output announces, in any repository. */
export const commitsIn = (calls: readonly Call[]): (Commit & { branch: string })[] =>
  calls
    .filter(({ input }) => /\b(?:git|commit)\b/.test(stringIn(input.command)))
    .flatMap(({ output }) => [...output.matchAll(ANNOUNCEMENT)])
    .map(([, branch = '', hash = '', subject = '']) => ({ branch, hash, subject: subject.trim() }))

/** Each commit once, where it first stood. Git abbreviates one hash to different lengths. */
export function distinctCommits(commits: readonly Commit[]): Commit[] {
  return [...new Map(commits.map(({ hash, subject, top }) => [hash.slice(0, 7), { hash, subject, top }])).values()]
}
