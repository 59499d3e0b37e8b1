import {
  closeSync,
  createReadStream,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmdirSync,
  type Stats,
  statSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { type Files, type Stat, unlessMissing } from '../files.ts'

const kindOf = (stats: Stats): Stat['kind'] => (stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other')

export const statOf = (stats: Stats): Required<Stat> => ({
  kind: kindOf(stats),
  size: stats.size,
  modifiedAt: stats.mtimeMs,
  access: { uid: stats.uid, gid: stats.gid, mode: stats.mode & 0o7777 },
})

async function ifThere<Value>(look: () => Value): Promise<Value | undefined> {
  try {
    return look()
  } catch (error) {
    return unlessMissing(error)
  }
}

const scratch = Buffer.allocUnsafe(16 * 1024)

function readRange(path: string, { offset = 0, length }: { offset?: number; length: number }): Uint8Array {
  const file = openSync(path, 'r')
  try {
    // Most files fit here, which saves asking for their size.
    const count = readSync(file, scratch, 0, Math.min(length, scratch.length), offset)
    if (count < scratch.length) return Buffer.from(scratch.subarray(0, count))
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, fstatSync(file).size - offset)))
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset))
  } finally {
    closeSync(file)
  }
}

async function write(path: string, data: string | Uint8Array, flag = 'w'): Promise<void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeFileSync(path, data, { mode: 0o600, flag })
}

// Synchronous calls read thousands of small files several times faster than the thread pool does.
export const nodeFiles = {
  read: (path, range?) => ifThere(() => (range ? readRange(path, range) : readFileSync(path))),
  list: (folder) => ifThere(() => readdirSync(folder)),
  stat: (path) => ifThere(() => statOf(statSync(path))),
  kindOf: (path) => ifThere(() => kindOf(lstatSync(path))),
  write,
  create: (path, data) =>
    write(path, data, 'wx').then(
      () => true,
      (error) => (error.code === 'EEXIST' && error.syscall === 'open' ? false : Promise.reject(error)),
    ),
  rename: async (from, to) => renameSync(from, to),
  remove: (path) => ifThere(() => (lstatSync(path).isDirectory() ? rmdirSync(path) : unlinkSync(path))),
} satisfies Files

/** A file that a person named, which may be a pipe. One byte past the limit is enough to refuse it. */
export async function readUpTo(path: string, limit: number): Promise<Buffer> {
  return Buffer.concat(await createReadStream(path, { end: limit }).toArray())
}

export const exists = (path: string): Promise<boolean> => nodeFiles.stat(path).then(Boolean, () => false)

/** A file that is part of this program. */
export const ownText = (path: string | URL): string => readFileSync(path, 'utf8')

export const touch = (path: string): Promise<void> => ifThere(() => utimesSync(path, new Date(), new Date()))

/** Claude Code's config folder on this machine, for the user with this home. */
export const configFolderOf = (home = homedir()): string =>
  resolve(process.env.CLAUDE_CONFIG_DIR || join(home, '.claude'))
