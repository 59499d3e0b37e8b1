import { readdirSync, readFileSync, statSync } from 'node:fs'
import type { Machine, Stat } from '../machine.ts'
import type { Platform, User } from '../platform.ts'
import { withRightsOf } from './rights.ts'
import { runAs } from './run.ts'

async function unlessMissing<Value>(look: () => Value, reader?: User): Promise<Value | undefined> {
  try {
    return withRightsOf(reader, look)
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

interface MachineOptions {
  locate: (path: string) => string
  /** Whom programs run as. Without one nothing is run, as befits an image. */
  runner?: User
  /** Whose rights files are read with, when not this process's own. */
  reader?: User
}

export function nodeMachine(platform: Platform, { locate, runner, reader }: MachineOptions): Machine {
  const hasOwners = platform.managedOwner !== undefined && process.platform !== 'win32'
  return {
    read: (path) => unlessMissing(() => readFileSync(locate(path)), reader),
    list: (folder) => unlessMissing(() => readdirSync(locate(folder)), reader),
    stat: (path) => unlessMissing(() => statOf(locate(path), hasOwners), reader),
    run: async (command, options = {}) => runner && runAs(runner, command, options),
    parsePlist: async (bytes) => (await import('./plist.ts')).parsePlist(bytes),
  }
}
