import { statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { unlessMissing } from '../files.ts'
import type { Machine, Stat } from '../machine.ts'
import type { Platform, User } from '../platform.ts'
import { kindOf, nodeFiles } from './files.ts'
import { linkTarget } from './locate.ts'
import { withRightsOf } from './rights.ts'
import { runAs } from './run.ts'

type Ids = NonNullable<User['ids']>

function statOf(path: string, hasOwners: boolean, top?: Ids): Stat {
  const stats = statSync(path)
  const kind = kindOf(stats)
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
  // Each of these has done its work by the time that it returns its promise.
  const look = async <Value>(work: () => Promise<Value>): Promise<Value | undefined> =>
    withRightsOf(reader, work).catch(unlessMissing)
  return {
    read: (path, range) => look(() => nodeFiles.read(locate(path), range)),
    list: (folder) => look(() => nodeFiles.list(locate(folder))),
    stat: (path) => look(async () => statOf(locate(path), hasOwners, top)),
    linkTarget: async (path) => linkTarget(join(locate(dirname(path)), basename(path))),
    run: async (command, options = {}) => runner && runAs(runner, command, options),
    parsePlist: async (bytes) => (await import('./plist.ts')).parsePlist(bytes),
  }
}
