import { chmodSync, chownSync, mkdirSync, readdirSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isRunning } from '../../platforms/node/programs.ts'

// Claude Code loads no dotfile and nothing that ends in .tmp. The shell form of a plan stages under the same names.
const STAGED_NAME = /^\.carryover\.(\d+)\.tmp$/

/** Removes what a killed run left in a folder. */
export function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = STAGED_NAME.exec(name)?.[1]
    if (pid && !isRunning(Number(pid))) rmSync(join(folder, name), { force: true })
  }
}

function takeAccess(path: string, { uid, gid, mode }: Stats): void {
  try {
    chownSync(path, uid, gid)
  } catch (error) {
    // Only root may give a file away, and only root must.
    if (process.geteuid?.() === 0) throw error
  }
  chmodSync(path, mode & 0o777)
}

/** Replaces a file in one step, with the owner and mode of `like`, or with `like` as its mode. `lastCheck` may throw to leave it as it is. */
export function replaceFile(path: string, bytes: Uint8Array, like: Stats | number, lastCheck: () => void): void {
  const folder = dirname(path)
  const staged = join(folder, `.carryover.${process.pid}.tmp`)
  mkdirSync(folder, { recursive: true })
  sweep(folder)
  try {
    writeFileSync(staged, bytes, { flag: 'wx', flush: true, mode: typeof like === 'number' ? like : 0o600 })
    if (typeof like !== 'number') takeAccess(staged, like)
    lastCheck()
    renameSync(staged, path)
  } finally {
    rmSync(staged, { force: true })
  }
}
