import type { EngineInterface } from 'claude-code'
import type { Commit } from '../../handoff/ledger/commits.ts'
import { readReflog, readStatus, reflogArguments, STATUS_ARGUMENTS } from '../../handoff/ledger/git-output.ts'

const GIT_LIMIT_MS = 5000
/** Past these, the rest of a working tree's changes are build output more often than work. */
const MOST_FILES = 1000
const MOST_FOLDERS = 300
const FEW_FILES = 8

export interface GitFacts {
  branch?: string
  commits: Commit[]
  /** The short hashes of commits that an amend replaced. */
  amended: string[]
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

/** The top of the working copy that a folder lies in. Git gives its paths from there. */
async function topOf($: EngineInterface, folder: string): Promise<string | undefined> {
  if (await $.fs.exists(`${folder}/.git`)) return folder
  const prefix = (await $.session.repo()) && (await git($, folder, ['rev-parse', '--show-prefix']))
  return prefix ? folder.slice(0, folder.length - prefix.trim().length) : undefined
}

async function factsOf($: EngineInterface, top: string, since: number): Promise<GitFacts> {
  const [status, reflog] = await Promise.all([
    git($, top, STATUS_ARGUMENTS).then(readStatus),
    git($, top, reflogArguments(since)).then(readReflog),
  ])
  const fromTop = (file: string): string => `${top}/${file}`
  const files = [...reflog.files.map(fromTop), ...(await changedSince($, status.files.map(fromTop), since))]
  return { ...reflog, branch: status.branch, files: files.slice(-MOST_FILES) }
}

/** What has been changed and committed since a time, by whatever means: in the project, and where the shell has gone. */
export async function gitFacts($: EngineInterface, root: string, since: number): Promise<GitFacts> {
  const tops = await Promise.all([...new Set([root, await $.session.cwd()])].map((folder) => topOf($, folder)))
  const all = await Promise.all([...new Set(tops)].flatMap((top) => (top ? factsOf($, top, since) : [])))
  return {
    branch: all.at(-1)?.branch,
    commits: all.flatMap(({ commits }) => commits),
    amended: all.flatMap(({ amended }) => amended),
    files: all.flatMap(({ files }) => files),
  }
}
