// Joins what git shows to what the conversation did, and keeps the two apart.
import { type Call, stringIn } from '../conversation/exchange.ts'
import { slashed } from '../paths.ts'
import { type ChangedFile, distinctCommits, shortHash } from './git-output.ts'
import { type Commit, type FileState, type Ledger, latestOfEach } from './ledger.ts'
import { referencesIn } from './references.ts'

/** More files of one kind than this, in one folder, are told as one line. */
const MOST_UNFOLDED = 8

/** One spelling of a path, for comparing. */
export const pathKey = (path: string): string => slashed(path).replace(/^[A-Z]:/, (drive) => drive.toLowerCase())

/** The innermost working copy that a path lies in. */
export const copyOf = <Copy extends { top: string }>(copies: readonly Copy[], path: string): Copy | undefined =>
  copies
    .filter(({ top }) => pathKey(path).startsWith(`${pathKey(top)}/`))
    .sort((a, b) => b.top.length - a.top.length)[0]

/** `Map.groupBy`, which Node 20 lacks. */
export function groupedBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item])
  return groups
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
    const groups = groupedBy(entries, ({ path, folders, ending, state, isNew }) =>
      folders.length < depth
        ? path + state + isNew
        : [folders.slice(0, depth).join('/'), ending, state, isNew].join('\0'),
    )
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

/** What git says of one working copy. */
export interface CopyFacts {
  top: string
  branch?: string
  /** Every file that was committed during the run or is dirty now, by its `pathKey`. Absent where `status` failed. */
  states?: Map<string, FileState['state']>
  commits: Commit[]
  /** The short hashes of commits that an amend replaced. */
  amended: string[]
  /** The same files, from the top. Absent where git was asked about the run's own files alone. */
  changes?: ChangedFile[]
}

const MOST_OTHERS = 200

/** A commit that git did not announce is the run's own where one of its commands, or commits, has that very subject. */
function isOwn({ hash, subject }: Commit, own: readonly Commit[], scripts: string): boolean {
  if (own.some((commit) => shortHash(commit) === shortHash({ hash }))) return true
  const around = subject ? scripts.split(subject) : []
  return around
    .slice(1)
    .some((rest, index) => /^(?:['"\n;]| [&|-])/.test(rest) && /(?:['"\n]|m )$/.test(around[index] ?? ''))
}

/** The ledger with what git says. The copies' `changes` are those that the run is not known to have made. */
export function withCopies(ledger: Ledger, copies: readonly CopyFacts[], calls: readonly Call[]): Ledger {
  const amended = new Set(copies.flatMap((copy) => copy.amended))
  const commands = calls
    .map(({ input }) => stringIn(input.command))
    .filter((command) => /\bgit\b.* commit\b/.test(command))
  const replaced = ledger.commits.flatMap((commit) => (amended.has(shortHash(commit)) ? `"${commit.subject}"` : []))
  const scripts = [...commands, ...replaced, ''].join('\n')
  const own = [...ledger.commits]
  const otherCommits: Commit[] = []
  for (const { top, commits, changes } of copies) {
    for (const commit of commits.filter((one) => !amended.has(shortHash(one)))) {
      if (isOwn(commit, ledger.commits, scripts)) own.push({ ...commit, top })
      else if (changes) otherCommits.push({ ...commit, top })
    }
  }
  const commits = distinctCommits(own).filter((commit) => !amended.has(shortHash(commit)))
  const otherFiles = copies.flatMap(({ top, changes = [] }) =>
    folded(changes)
      .slice(-MOST_OTHERS)
      .map((file) => ({ ...file, path: `${top}/${file.path}` })),
  )
  return {
    ...ledger,
    commits,
    otherFiles,
    otherCommits: distinctCommits(otherCommits).slice(-MOST_OTHERS),
    copies: copies.map(({ top, branch }) => ({ top, branch })),
    references: latestOfEach([...commits.flatMap(({ subject }) => referencesIn(subject)), ...ledger.references]),
  }
}

/** The ledger of a project whose folder has been renamed. The user's words stay as they were. */
export const moved = (ledger: Ledger, from: string, to: string): Ledger => ({
  ...JSON.parse(JSON.stringify(ledger), (key, value) =>
    /^(?:\d+|top|path)$/.test(key) && slashed(`${value}/`).startsWith(`${slashed(from)}/`)
      ? to + value.slice(from.length)
      : value,
  ),
  pins: ledger.pins,
})
