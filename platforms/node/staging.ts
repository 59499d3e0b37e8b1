// Changes that setup and export make on a disk. Each file is written apart and then renamed, so none is ever half there.
import {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { isRunning } from './programs.ts'

export interface NewFile {
  path: string
  bytes: Uint8Array | string
  mode: number
}

// Claude Code loads no dotfile and nothing that ends in .tmp. The shell form of a plan stages under the same names.
const STAGED_NAME = /^\.carryover\.(\d+)\.tmp$/

export const removeTree = (path: string): void => rmSync(path, { recursive: true, force: true })

export const removeFile = (path: string): void => rmSync(path, { force: true })

/** Removes what a killed run left in a folder. */
function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = STAGED_NAME.exec(name)?.[1]
    if (pid && !isRunning(Number(pid))) removeTree(join(folder, name))
  }
}

/** Removes a folder unless it holds something that is not ours. */
export function removeIfEmpty(folder: string): void {
  try {
    sweep(folder)
    rmdirSync(folder)
  } catch {
    // It is missing, or in use.
  }
}

function withStage(folder: string, work: (stage: string) => void): void {
  const stage = join(folder, `.carryover.${process.pid}.tmp`)
  mkdirSync(folder, { recursive: true })
  sweep(folder)
  try {
    work(stage)
  } finally {
    removeTree(stage)
  }
}

/** Throws unless this process may change the file. A rename would replace even a read-only one. */
export function requireWritable(path: string): void {
  // Unlike access(), opening it goes by borrowed rights.
  if (existsSync(path)) closeSync(openSync(path, 'r+'))
  if (existsSync(dirname(path))) accessSync(dirname(path), constants.W_OK)
}

/** What a file holds at this very moment, for a last check. */
export const contentNow = (path: string): Uint8Array => readFileSync(path)

function takeAccess(path: string, { uid, gid, mode }: Stats): void {
  try {
    chownSync(path, uid, gid)
  } catch (error) {
    // Only root may give a file away, and only root must.
    if (process.geteuid?.() === 0) throw error
  }
  chmodSync(path, mode & 0o777)
}

/** The file at `like`, if there is one, lends its owner and mode. `lastCheck` may throw to leave things as they are. */
export function putFile({ path, bytes, mode }: NewFile, like: string | undefined, lastCheck: () => void): void {
  const model = like ? statSync(like, { throwIfNoEntry: false }) : undefined
  withStage(dirname(path), (staged) => {
    writeFileSync(staged, bytes, { flag: 'wx', flush: true, mode: model ? 0o600 : mode })
    if (model) takeAccess(staged, model)
    lastCheck()
    renameSync(staged, path)
  })
}

/** Every file is on disk before the first takes its place, so a full disk leaves the folder as it was. */
export function putFiles(folder: string, files: readonly NewFile[], leftovers: readonly string[]): void {
  withStage(folder, (stage) => {
    mkdirSync(stage, { mode: 0o700 })
    for (const [index, { bytes, mode }] of files.entries()) writeFileSync(join(stage, String(index)), bytes, { mode })
    for (const path of leftovers) {
      removeFile(join(folder, path))
      // A new file may take the name of a folder.
      for (let parent = dirname(path); parent !== '.'; parent = dirname(parent)) removeIfEmpty(join(folder, parent))
    }
    for (const { path } of files) mkdirSync(dirname(join(folder, path)), { recursive: true })
    for (const [index, { path }] of files.entries()) renameSync(join(stage, String(index)), join(folder, path))
  })
}
