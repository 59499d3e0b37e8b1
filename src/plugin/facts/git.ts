// Asks git and the disk what has become of a run's files and commits.

import type { EngineInterface } from 'claude-code'
import type { Call } from '../../handoff/conversation/exchange.ts'
import { type CopyFacts, copyOf, groupedBy, pathKey, withCopies } from '../../handoff/ledger/files.ts'
import {
  type ChangedFile,
  FILTER_ARGUMENTS,
  GIT,
  GIT_ENVIRONMENT,
  readReflog,
  readStatus,
  reflogArguments,
  statusArguments,
} from '../../handoff/ledger/git-output.ts'
import { type FileState, type Ledger, latestOfEach } from '../../handoff/ledger/ledger.ts'
import { absolute, relativeTo, slashed } from '../../handoff/paths.ts'
import { ignore } from '../../shared/problem.ts'
import { entriesOf, lookAt } from '../client/files.ts'

const GIT_LIMIT_MS = 5000
/** Past this many folders, what is dirty is listed whenever it was changed. */
const MOST_FOLDERS = 100
const FEW_FILES = 4
/** Of the edited files that the first answers leave open, the newest are looked up, and their newest folders. */
const MOST_LOOKUPS = 200
const MOST_TOPS = 8
const OUR_FILES = /(?:^|\/)(?:\.carryover\/|(?:mini|open)spec\/changes\/[^/]+\/handoff\.md$)/

const folderOf = (path: string): string => path.slice(0, Math.max(0, slashed(path).lastIndexOf('/')))

/** Undefined without git, or outside a repository. The ledger then goes by the conversation alone. */
async function git($: EngineInterface, folder: string, args: string[]): Promise<string | undefined> {
  // Windows looks for a program in the current folder first, so that is never the repository.
  const init = { cwd: $.plugin.root, env: GIT_ENVIRONMENT, timeoutMs: GIT_LIMIT_MS }
  const run = await $.process.run([...GIT, '-C', folder, ...args], init).catch(ignore)
  // A search of the configuration that finds nothing exits with 1.
  if (args === FILTER_ARGUMENTS) return run && run.exitCode <= 1 && !run.isStdoutTruncated ? run.stdout : undefined
  return run?.exitCode === 0 ? run.stdout : undefined
}

/** When each of the files that exist was last changed. For many in a folder, one listing is quicker than a call each. */
async function timesOf($: EngineInterface, paths: string[]): Promise<Map<string, number | undefined>> {
  const times = new Map<string, number | undefined>()
  const lookups = [...groupedBy(paths, folderOf)].slice(0, MOST_FOLDERS).map(async ([folder, inside]) => {
    const entries = inside.length > FEW_FILES && (await entriesOf($, folder))
    const listed = entries && new Map(entries.map(({ name, mtimeMs }) => [name, mtimeMs]))
    const each = inside.map(async (path) => {
      const time = listed ? listed.get(path.slice(folder.length + 1)) : 0
      // A listing has no time for a link.
      times.set(path, time === 0 ? (await lookAt($, path))?.mtimeMs : time)
    })
    await Promise.all(each)
  })
  await Promise.all(lookups)
  return times
}

/** What was dirty before the run is not its work. A deleted file has no time of its own, so its folder's stands in. */
async function othersIn(
  $: EngineInterface,
  copy: CopyFacts,
  since: number,
  isOther: (path: string) => boolean,
): Promise<CopyFacts> {
  const { top, changes = [] } = copy
  const placeOf = ({ path, state }: ChangedFile): string =>
    state === 'deleted' ? folderOf(`${top}/${path}`) : `${top}/${path}`
  const others = changes.filter(({ path }) => isOther(`${top}/${path}`))
  const times = await timesOf($, [...new Set(others.filter(({ isDirty }) => isDirty).map(placeOf))])
  return { ...copy, changes: others.filter((file) => !file.isDirty || (times.get(placeOf(file)) ?? since) >= since) }
}

/** The top of the working copy that a folder lies in, spelt as the folder is where no link lies between them. */
async function topOf($: EngineInterface, folder: string): Promise<string | undefined> {
  if (await lookAt($, `${folder}/.git`)) return folder
  const [top, prefix] = (await git($, folder, ['rev-parse', '--show-toplevel', '--show-prefix']))?.split('\n') ?? []
  return prefix && `${slashed(folder)}/`.endsWith(`/${prefix}`) ? folder.slice(0, -prefix.length) : top
}

async function topsOf($: EngineInterface, folders: string[]): Promise<string[]> {
  const tops = await Promise.all([...new Set(folders)].slice(-MOST_TOPS).map((folder) => topOf($, folder)))
  return [...new Map(tops.flatMap((top) => (top ? [[pathKey(top), top] as const] : []))).values()]
}

/**
 * Git is asked from `folder` while its top is still being found. With `only`, it is asked about those files alone: a
 * file that was edited elsewhere may lie in a huge repository.
 */
async function factsOf(
  $: EngineInterface,
  folder: string,
  finding: Promise<string | undefined> | string,
  since: number,
  only?: string[],
): Promise<CopyFacts[]> {
  const asking = git($, folder, FILTER_ARGUMENTS)
  const log = git($, folder, reflogArguments(since))
  const [top, keys] = await Promise.all([finding, asking])
  if (!top) return []
  const args = keys !== undefined && statusArguments(keys)
  const output = args ? await git($, top, [...args, '--', ...(only ?? [])]) : undefined
  const { branch, files } = readStatus(output ?? '')
  const reflog = readReflog((await log) ?? '')
  const changes = latestOfEach([...reflog.files, ...files], ({ path }) => path)
  const states = new Map(changes.map(({ path, state }) => [pathKey(`${top}/${path}`), state]))
  return [
    { ...reflog, top, branch, states: output === undefined ? undefined : states, changes: only ? undefined : changes },
  ]
}

/** What has been changed and committed since a time, by whatever means: in the project, and in the other folders. */
export async function gitFacts(
  $: EngineInterface,
  root: string,
  folders: Promise<string[]> | string[],
  since: number,
): Promise<CopyFacts[]> {
  const finding = topOf($, root)
  const own = factsOf($, root, finding, since)
  const tops = await topsOf(
    $,
    (await folders).filter((folder) => folder !== root),
  )
  const known = pathKey((await finding) ?? '')
  const others = tops.filter((top) => pathKey(top) !== known).map((top) => factsOf($, top, top, since))
  return (await Promise.all([own, ...others])).flat()
}

const fromTop = (top: string, paths: string[]): string[] => paths.map((path) => slashed(path).slice(top.length + 1))

const stateIn = (copies: CopyFacts[], path: string): FileState['state'] | undefined =>
  copyOf(copies, path)?.states?.get(pathKey(path))

/**
 * The state of each edited file. Most are dirty or were committed during the run. Any other is gone, unchanged, ignored,
 * or in a working copy that has not been asked yet, which is then added to `copies`.
 */
async function statesOf(
  $: EngineInterface,
  copies: CopyFacts[],
  edited: string[],
  since: number,
): Promise<FileState[]> {
  const open = edited.filter((path) => !stateIn(copies, path)).slice(-MOST_LOOKUPS)
  const [times, tops] = await Promise.all([timesOf($, open), topsOf($, open.map(folderOf))])
  const added = tops.filter((top) => !copies.some((copy) => pathKey(copy.top) === pathKey(top)))
  const places = [...copies, ...added.map((top) => ({ top }))]
  const tracked = new Set<string>()
  const asked = [...groupedBy(open, (path) => copyOf(places, path)?.top)].map(async ([top, paths]) => {
    if (!top) return []
    const names = fromTop(top, paths)
    const [facts, listed] = await Promise.all([
      added.includes(top) ? factsOf($, top, top, since, names) : [],
      git($, top, ['ls-files', '-z', '--', ...names]),
    ])
    for (const name of listed?.split('\0') ?? []) tracked.add(pathKey(`${top}/${name}`))
    return facts
  })
  copies.push(...(await Promise.all(asked)).flat())

  return edited.flatMap((path): FileState | [] => {
    const state = stateIn(copies, path)
    if (state || !times.has(path)) return state ? { path, state } : []
    if (times.get(path) === undefined) return { path, state: 'deleted' }
    if (!copyOf(copies, path)?.states) return []
    return { path, state: tracked.has(pathKey(path)) ? 'committed' : 'not in git' }
  })
}

/** The ledger with its files' states and what only git shows. `copies` are the answers of `gitFacts`. */
export async function withGit(
  $: EngineInterface,
  ledger: Ledger,
  copies: CopyFacts[],
  { root, since, calls, ignoreFiles }: { root: string; since: number; calls: Call[]; ignoreFiles: string },
): Promise<Ledger> {
  const ignored = ignoreFiles ? new RegExp(ignoreFiles) : undefined
  const isWanted = (path: string): boolean =>
    ![slashed(path), slashed(relativeTo(root, path))].some((name) => OUR_FILES.test(name) || ignored?.test(name))
  const editedFiles = latestOfEach(
    ledger.editedFiles.map((file) => absolute(file, root)),
    pathKey,
  ).filter(isWanted)
  const all = [...copies]
  const edited = new Set(editedFiles.map(pathKey))
  const [fileStates, ...others] = await Promise.all([
    statesOf($, all, editedFiles, since),
    ...copies.map((copy) => othersIn($, copy, since, (path) => !edited.has(pathKey(path)) && isWanted(path))),
  ])
  return withCopies({ ...ledger, editedFiles, fileStates }, [...others, ...all.slice(others.length)], calls)
}
