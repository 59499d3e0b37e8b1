import {
  closeSync,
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
  writeFileSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { type Files, type Stat, unlessMissing } from '../files.ts'

export const kindOf = (stats: Stats): Stat['kind'] =>
  stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other'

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
export const nodeFiles: Files = {
  read: (path, range) => ifThere(() => (range ? readRange(path, range) : readFileSync(path))),
  list: (folder) => ifThere(() => readdirSync(folder)),
  stat: (path) => ifThere(() => statSync(path)).then((stats) => stats && { kind: kindOf(stats), size: stats.size }),
  kindOf: (path) => ifThere(() => kindOf(lstatSync(path))),
  write,
  create: (path, data) =>
    write(path, data, 'wx').then(
      () => true,
      (error) => (error.code === 'EEXIST' && error.syscall === 'open' ? false : Promise.reject(error)),
    ),
  rename: async (from, to) => renameSync(from, to),
  remove: (path) => ifThere(() => (lstatSync(path).isDirectory() ? rmdirSync(path) : unlinkSync(path))),
}

/** Claude Code's config folder on this machine, for the user with this home. */
export const configFolderOf = (home = homedir()): string =>
  resolve(process.env.CLAUDE_CONFIG_DIR || join(home, '.claude'))
