// A folder of given files that a program works in, and that is then thrown away.
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { User } from '../platform.ts'
import { withRightsOf } from './rights.ts'
import type { NewFile } from './staging.ts'

// The modes may end up in a package, so the umask must not reach them.
function write(folder: string, { path, bytes, mode }: NewFile): void {
  mkdirSync(join(folder, dirname(path)), { recursive: true })
  for (let parent = dirname(path); parent !== '.'; parent = dirname(parent)) chmodSync(join(folder, parent), 0o755)
  writeFileSync(join(folder, path), bytes)
  chmodSync(join(folder, path), mode)
}

export async function inScratchFolder<Value>(
  { parent, files, owner }: { parent: string; files: readonly NewFile[]; owner?: User },
  work: (folder: string) => Promise<Value>,
): Promise<Value> {
  const folder = withRightsOf(owner, () => mkdtempSync(join(parent, 'carryover-')))
  try {
    withRightsOf(owner, () => {
      for (const file of files) write(folder, file)
    })
    return await work(folder)
  } finally {
    withRightsOf(owner, () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
  }
}
