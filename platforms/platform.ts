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
  /** A folder that is no project and that every user can enter, to start Claude Code in. */
  neutralFolder: string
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

/** The machine with the rights of the user whose Claude Code is meant. */
export const asUserSees = (host: Host): Machine => host.userMachine ?? host.machine

/** A path and every folder above it, outermost first. */
export const withParents = (path: string): string[] =>
  [...path.matchAll(/[^\\/](?=[\\/]|$)/g)].map(({ index }) => path.slice(0, index + 1))

// Each of these gives undefined where the machine cannot tell.

/** Whether someone other than root can change this file, or replace what is in this folder. */
export function canUsersWrite({ access }: Stat): boolean | undefined {
  if (!access) return undefined
  return access.uid !== 0 || grants(access, 0o2)
}

export const canUsersRead = ({ kind, access }: Stat): boolean | undefined =>
  access && grants(access, kind === 'folder' ? 0o5 : 0o4)

export const canUsersEnter = ({ access }: Stat): boolean | undefined => access && grants(access, 0o1)

/** Whether everyone, or a group that is not root's, has these permission bits. */
function grants({ gid, mode }: NonNullable<Stat['access']>, bits: number): boolean {
  return (mode & bits) === bits || (gid !== 0 && ((mode >> 3) & bits) === bits)
}
