import { readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Machine, Stat } from '../machine.ts'
import type { Platform, User } from '../platform.ts'
import { linkTarget } from './locate.ts'
import { withRightsOf } from './rights.ts'
import { runAs } from './run.ts'

type Ids = NonNullable<User['ids']>

async function unlessMissing<Value>(look: () => Value, reader?: User): Promise<Value | undefined> {
  try {
    return withRightsOf(reader, look)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined
    throw error
  }
}

function statOf(path: string, hasOwners: boolean, top?: Ids): Stat {
  const stats = statSync(path)
  const kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other'
  const uid = stats.uid === top?.uid ? 0 : stats.uid
  const gid = stats.gid === top?.gid ? 0 : stats.gid
  const access = { uid, gid, mode: stats.mode & 0o7777 }
  return { kind, size: stats.size, ...(hasOwners && { access }) }
}

interface MachineOptions {
  locate: (path: string) => string
  /** Whom programs run as. Without one nothing is run, as befits an image. */
  runner?: User
  /** Whose rights files are read with, when not this process's own. */
  reader?: User
  /** Who owns the top of an image. A copy made without root belongs to whoever made it, who then stands for root. */
  top?: Ids
}

export function nodeMachine(platform: Platform, { locate, runner, reader, top }: MachineOptions): Machine {
  const hasOwners = platform.managedOwner !== undefined && process.platform !== 'win32'
  return {
    read: (path) => unlessMissing(() => readFileSync(locate(path)), reader),
    list: (folder) => unlessMissing(() => readdirSync(locate(folder)), reader),
    stat: (path) => unlessMissing(() => statOf(locate(path), hasOwners, top), reader),
    linkTarget: async (path) => linkTarget(join(locate(dirname(path)), basename(path))),
    run: async (command, options = {}) => runner && runAs(runner, command, options),
    parsePlist: async (bytes) => (await import('./plist.ts')).parsePlist(bytes),
  }
}
