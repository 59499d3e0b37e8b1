import { lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import type { Disk } from './disk.ts'

const isMissing = (error: unknown): boolean => /^(?:ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')

// Synchronous calls read thousands of small files several times faster than the thread pool does.
export const nodeDisk: Disk = {
  async list(folder) {
    try {
      return readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => name)
    } catch (error) {
      if (isMissing(error)) return []
      throw error
    }
  },
  async kindOf(path) {
    try {
      const stat = lstatSync(path)
      if (stat.isDirectory()) return 'folder'
      return stat.isFile() ? 'file' : 'other'
    } catch (error) {
      if (isMissing(error)) return 'missing'
      throw error
    }
  },
  read: async (path) => readFileSync(path, { encoding: 'utf8' }),
  write: async (path, text) => writeFileSync(path, text, { mode: 0o600 }),
  remove: async (path) => rmSync(path, { force: true }),
}
