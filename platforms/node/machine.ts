import { basename, dirname, join } from 'node:path'
import { unlessMissing } from '../files.ts'
import type { Machine, Stat } from '../machine.ts'
import type { Platform, User } from '../platform.ts'
import { nodeFiles } from './files.ts'
import { linkTarget } from './locate.ts'
import { withRightsOf } from './rights.ts'
import { runAs } from './run.ts'

type Ids = NonNullable<User['ids']>

function ownedAs({ access, ...stat }: Required<Stat>, hasOwners: boolean, top?: Ids): Stat {
  const uid = access.uid === top?.uid ? 0 : access.uid
  const gid = access.gid === top?.gid ? 0 : access.gid
  return hasOwners ? { ...stat, access: { ...access, uid, gid } } : stat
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
    stat: (path) => look(() => nodeFiles.stat(locate(path))).then((stat) => stat && ownedAs(stat, hasOwners, top)),
    linkTarget: async (path) => linkTarget(join(locate(dirname(path)), basename(path))),
    run: async (command, options = {}) => runner && runAs(runner, command, options),
    parsePlist: async (bytes) => (await import('./plist.ts')).parsePlist(bytes),
  }
}
