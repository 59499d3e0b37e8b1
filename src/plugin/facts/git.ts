import type { EngineInterface } from 'claude-code'
import { readReflog, readStatus, reflogArguments, STATUS_ARGUMENTS } from '../../handoff/git-output.ts'
import type { Commit } from '../../handoff/ledger/commits.ts'

const GIT_LIMIT_MS = 5000
/** Past this many, the rest of a working tree's changes are build output more often than work. */
const MOST_FILES = 500

export interface GitFacts {
  branch?: string
  commits: Commit[]
  files: string[]
}

async function git($: EngineInterface, cwd: string, args: string[]): Promise<string> {
  const run = $.process.run(['git', '--no-optional-locks', ...args], { cwd, timeoutMs: GIT_LIMIT_MS })
  // Without git, or outside a repository, the ledger goes by the conversation alone.
  return run.then(({ exitCode, stdout }) => (exitCode === 0 ? stdout : '')).catch(() => '')
}

/** A deleted file has no time of its own, so its nearest folder's stands in. */
async function changedAt($: EngineInterface, path: string): Promise<number> {
  const stat = await $.fs.stat(path).catch(() => undefined)
  const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')))
  return stat?.mtimeMs ?? (folder ? changedAt($, folder) : 0)
}

/** What has been changed and committed in the working copy since a time, by whatever means. */
export async function gitFacts($: EngineInterface, root: string, since: number): Promise<GitFacts> {
  if (!(await $.session.repo())) return { commits: [], files: [] }
  const [statusOutput, reflogOutput, prefix] = await Promise.all([
    git($, root, STATUS_ARGUMENTS),
    git($, root, reflogArguments(since)),
    git($, root, ['rev-parse', '--show-prefix']),
  ])
  // Git gives paths from the top of the working copy, which may lie above the root.
  const top = root.slice(0, root.length - prefix.trim().length)
  const [status, reflog] = [readStatus(statusOutput), readReflog(reflogOutput)]
  const dirty = status.files.slice(0, MOST_FILES).map((file) => `${top}/${file}`)
  const times = await Promise.all(dirty.map((path) => changedAt($, path)))
  const changed = dirty.filter((_, index) => (times[index] ?? 0) >= since)
  const committed = reflog.files.slice(-MOST_FILES).map((file) => `${top}/${file}`)
  return { branch: status.branch, commits: reflog.commits, files: [...committed, ...changed] }
}
