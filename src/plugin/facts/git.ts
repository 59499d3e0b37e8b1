import type { EngineInterface } from 'claude-code'
import { readReflog, readStatus, reflogArguments, STATUS_ARGUMENTS } from '../../handoff/git-output.ts'
import type { Commit } from '../../handoff/ledger/commits.ts'

const GIT_LIMIT_MS = 5000
/** Past these, the rest of a working tree's changes are build output more often than work. */
const MOST_FILES = 1000
const MOST_FOLDERS = 300
const FEW_FILES = 8

export interface GitFacts {
  branch?: string
  commits: Commit[]
  files: string[]
}

const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')))

async function git($: EngineInterface, cwd: string, args: string[]): Promise<string> {
  const run = $.process.run(['git', '--no-optional-locks', ...args], { cwd, timeoutMs: GIT_LIMIT_MS })
  // Without git, or outside a repository, the ledger goes by the conversation alone.
  return run.then(({ exitCode, stdout }) => (exitCode === 0 ? stdout : '')).catch(() => '')
}

/** A deleted file has no time of its own, so its nearest folder's stands in. */
async function changedAt($: EngineInterface, path: string): Promise<number> {
  const stat = await $.fs.stat(path).catch(() => undefined)
  return stat?.mtimeMs ?? (folderOf(path) ? changedAt($, folderOf(path)) : 0)
}

/** When each of a folder's files was last changed. For many of them, one listing is quicker than a call each. */
async function timesOf($: EngineInterface, folder: string, paths: string[]): Promise<number[]> {
  if (paths.length <= FEW_FILES) return Promise.all(paths.map((path) => changedAt($, path)))
  const [entries, own] = await Promise.all([$.fs.list(folder).catch(() => []), changedAt($, folder)])
  const times = new Map(entries.map(({ name, mtimeMs }) => [`${folder}/${name}`, mtimeMs]))
  return paths.map((path) => times.get(path) || own)
}

/** Those of the files that have changed since a time, the latest last. What was dirty before is not this run's work. */
async function changedSince($: EngineInterface, paths: string[], since: number): Promise<string[]> {
  const byFolder = [...Map.groupBy(paths, folderOf)].slice(0, MOST_FOLDERS)
  const timed = await Promise.all(
    byFolder.map(async ([folder, inside]) => {
      const times = await timesOf($, folder, inside)
      return inside.map((path, index) => ({ path, time: times[index] ?? 0 }))
    }),
  )
  return timed
    .flat()
    .filter(({ time }) => time >= since)
    .sort((a, b) => a.time - b.time)
    .map(({ path }) => path)
}

/** What has been changed and committed in the working copy since a time, by whatever means. */
export async function gitFacts($: EngineInterface, root: string, since: number): Promise<GitFacts> {
  const isTop = await $.fs.exists(`${root}/.git`)
  if (!isTop && !(await $.session.repo())) return { commits: [], files: [] }
  const [statusOutput, reflogOutput, prefix] = await Promise.all([
    git($, root, STATUS_ARGUMENTS),
    git($, root, reflogArguments(since)),
    isTop ? '' : git($, root, ['rev-parse', '--show-prefix']),
  ])
  // Git gives paths from the top of the working copy, which may lie above the root.
  const top = root.slice(0, root.length - prefix.trim().length)
  const [status, reflog] = [readStatus(statusOutput), readReflog(reflogOutput)]
  const fromTop = (file: string): string => `${top}/${file}`
  const files = [...reflog.files.map(fromTop), ...(await changedSince($, status.files.map(fromTop), since))]
  return { branch: status.branch, commits: reflog.commits, files: files.slice(-MOST_FILES) }
}
