import { readdirSync, readFileSync, statSync } from 'node:fs'
import type { Machine, Stat } from '../machine.ts'
import type { Platform, User } from '../platform.ts'
import { runAs } from './run.ts'

async function unlessMissing<Value>(look: () => Value): Promise<Value | undefined> {
  try {
    return look()
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined
    throw error
  }
}

function statOf(path: string, hasOwners: boolean): Stat {
  const stats = statSync(path)
  const kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other'
  const access = { uid: stats.uid, gid: stats.gid, mode: stats.mode & 0o7777 }
  return { kind, size: stats.size, ...(hasOwners && { access }) }
}

/** Node's machine. Without a `user` it runs nothing, as befits an image. */
export function nodeMachine(platform: Platform, locate: (path: string) => string, user?: User): Machine {
  const hasOwners = platform.managedOwner !== undefined && process.platform !== 'win32'
  return {
    read: (path) => unlessMissing(() => readFileSync(locate(path))),
    list: (folder) => unlessMissing(() => readdirSync(locate(folder))),
    stat: (path) => unlessMissing(() => statOf(locate(path), hasOwners)),
    run: async (command, options = {}) => user && runAs(user, command, options),
    parsePlist: async (bytes) => (await import('./plist.ts')).parsePlist(bytes),
  }
}
