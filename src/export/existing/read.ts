// Reads the policy that an admin names: files of any kind, and managed folders.
import { basename, dirname, join, resolve } from 'node:path'
import { nodeFiles, readUpTo } from '../../../platforms/node/files.ts'
import { realPathOf } from '../../../platforms/node/locate.ts'
import { isLoaded } from '../../policy/managed-folder.ts'
import { MAX_SETTINGS_BYTES } from '../../policy/parse.ts'
import { DROP_IN_FOLDER, MANAGED_FILE } from '../../policy/places.ts'
import { type Problem, ProblemError } from '../../shared/problem.ts'
import { parsePolicyFile, SyntaxProblem } from './parse.ts'
import type { PolicyFile } from './policy.ts'

export interface PolicyFiles {
  /** In the order given, and within a folder in Claude Code's. */
  layers: PolicyFile[]
  /** The files that could not be read. Each `cause` names its file. */
  broken: (Problem & { place: string; line?: number })[]
  /** What lies among the drop-ins, or as a policy file in a managed folder, and that Claude Code never reads. */
  unread: string[]
}

interface Listed {
  place: string
  /** It was found in a managed folder, where Claude Code takes a blank file for no settings. */
  isInFolder?: boolean
  isUnread?: boolean
}

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
}

/** A failure of the system to read a file that the admin named, as a problem. */
export function unreadable(path: string, error: unknown, fix: string): ProblemError {
  const { code = '', message } = error as NodeJS.ErrnoException
  return new ProblemError(`${path} cannot be read: ${REASONS[code] ?? message}.`, fix)
}

const isFolder = async (path: string): Promise<boolean> =>
  (await nodeFiles.stat(path).catch(() => {}))?.kind === 'folder'

const namesIn = async (folder: string): Promise<string[]> => (await nodeFiles.list(folder)) ?? []

async function dropInsIn(folder: string): Promise<Listed[]> {
  if (!(await isFolder(folder))) return []
  const list = async (name: string): Promise<Listed> => {
    const place = join(folder, name)
    return { place, isInFolder: true, isUnread: !isLoaded(name) || (await isFolder(place)) }
  }
  return Promise.all((await namesIn(folder)).sort().map(list))
}

async function filesInManaged(folder: string): Promise<Listed[]> {
  const own = (await namesIn(folder))
    .filter((name) => /\.(?:json|plist|mobileconfig|reg)$/i.test(name) && name !== 'managed-mcp.json')
    .map((name) => ({ place: join(folder, name), isInFolder: true, isUnread: name !== MANAGED_FILE }))
  return [...own, ...(await dropInsIn(join(folder, DROP_IN_FOLDER)))]
}

/** The files that a path stands for. The main file stands for the drop-ins beside it too. */
async function filesAt(place: string): Promise<Listed[]> {
  if (await isFolder(place)) {
    const found = await (basename(resolve(place)) === DROP_IN_FOLDER ? dropInsIn(place) : filesInManaged(place))
    if (found.some(({ isUnread }) => !isUnread)) return found
    throw new ProblemError(
      `${place} cannot be read: it is a folder with neither ${MANAGED_FILE} nor a drop-in.`,
      'Name a managed folder, or each file of the policy.',
    )
  }
  const dropIns = basename(place) === MANAGED_FILE ? await dropInsIn(join(dirname(place), DROP_IN_FOLDER)) : []
  return [{ place, isInFolder: dropIns.length > 0 }, ...dropIns]
}

async function readPolicyFile({ place, isInFolder }: Listed): Promise<PolicyFile> {
  const bytes = await readUpTo(place, MAX_SETTINGS_BYTES)
  if (bytes.length > MAX_SETTINGS_BYTES) {
    throw new ProblemError(
      `${place} is larger than ${MAX_SETTINGS_BYTES / 2 ** 20} MiB, the most that a policy may be.`,
      "Name a file with Claude Code's policy alone.",
    )
  }
  const isPrivate = (((await nodeFiles.stat(place))?.access.mode ?? 0) & 0o044) !== 0o044
  return { ...(await parsePolicyFile(bytes, place, isInFolder)), isPrivate }
}

/** Reads each file once, however often the paths name it. A file that cannot be read does not stop the others. */
export async function readPolicyFiles(paths: readonly string[]): Promise<PolicyFiles> {
  const files: PolicyFiles = { layers: [], broken: [], unread: [] }
  const seen = new Set<string>()
  const record = (place: string, error: unknown): never[] => {
    const problem =
      error instanceof ProblemError ? error : unreadable(place, error, "Name the file that holds the fleet's policy.")
    const line = problem instanceof SyntaxProblem ? problem.line : undefined
    files.broken.push({ place, line, cause: problem.message, fix: problem.fix })
    return []
  }
  for (const path of paths) {
    for (const listed of await filesAt(path).catch((error) => record(path, error))) {
      const { place, isUnread } = listed
      const real = realPathOf(place)
      if (seen.has(real)) continue
      if (isUnread) files.unread.push(place)
      else {
        seen.add(real)
        await readPolicyFile(listed).then(
          (layer) => files.layers.push(layer),
          (error) => record(place, error),
        )
      }
    }
  }
  const named = new Set(paths.map((path) => resolve(path)))
  return { ...files, unread: files.unread.filter((place) => /\.json$/i.test(place) || !named.has(resolve(place))) }
}
