import type { Machine, Stat } from './machine.ts'

export type PlatformName = 'linux' | 'macos' | 'windows' | 'wsl'

/** A policy that a device manager put outside the managed folder. `fault` and `unknown` follow its place in a sentence. */
export type DevicePolicy = {
  kind: 'profile' | 'registry' | 'user-registry'
  /** A path or a registry key. */
  place: string
} & ({ text: string } | { value: unknown } | { fault: string } | { unknown: string })

export interface Platform {
  name: PlatformName
  /** As people write it: `macOS`. */
  title: string
  /** Holds `managed-settings.json`, `managed-settings.d` and `managed-mcp.json`. */
  managedFolder: string
  /** Joins with this platform's separator; later parts may be written with `/`. */
  join(folder: string, ...parts: string[]): string
  isAbsolute(path: string): boolean
  /** The usual home of a user of this name. */
  homeOf(userName: string): string
  /** How an ordinary user gets to write the managed folder: one command, or only through an administrator. */
  elevation: 'sudo' | 'administrator'
  /** The owner of managed files, as `chown` takes it. Windows has none: files inherit the folder's access list. */
  managedOwner?: { user: string; group: string }
  /** Ways to start Claude Code, the PATH first. `sudo` resets the PATH, so its usual folders follow. */
  clientCommands(home: string, env: Host['env']): string[]
  /** Profiles or registry values, highest rank first. */
  devicePolicies(host: Host): Promise<DevicePolicy[]>
  /** WSL alone: the managed folder of the Windows around it, whose policy counts only when it says so. */
  outerManagedFolder?: string
}

/** The person whose Claude Code is meant: under `sudo`, the one who typed it. */
export interface User {
  name: string
  home: string
  /** Set only when this process is root on their behalf: what it makes in their home must be given to these ids. */
  ids?: { uid: number; gid: number }
}

/** A machine, and who is asking. */
export interface Host {
  machine: Machine
  /** Under `sudo`: the same machine with only the user's rights, for the files that they control. */
  userMachine?: Machine
  platform: Platform
  user: User
  /** `CLAUDE_CONFIG_DIR`, or `.claude` in the user's home. */
  configFolder: string
  /** Root, or an elevated Administrator. */
  isPrivileged: boolean
  /** A tree given by `--root`: no program runs there, so its login, client and registry are unknown. */
  isImage: boolean
  env: Readonly<Record<string, string | undefined>>
}

/** Whether someone other than root can change this file or folder. Undefined where the machine cannot tell. */
export const canUsersWrite = ({ access }: Stat): boolean | undefined =>
  access && (access.uid !== 0 || (access.mode & 0o002) !== 0 || ((access.mode & 0o020) !== 0 && access.gid !== 0))

/** Whether users, or a group that is not root's, can read this file or folder. Undefined where the machine cannot tell. */
export function canUsersRead({ kind, access }: Stat): boolean | undefined {
  const needed = kind === 'folder' ? 0o005 : 0o004
  const allows = (bits: number): boolean => (bits & needed) === needed
  return access && (allows(access.mode) || (access.gid !== 0 && allows(access.mode >> 3)))
}
