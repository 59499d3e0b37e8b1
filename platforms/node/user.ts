import { spawnSync } from 'node:child_process'
import { homedir, userInfo } from 'node:os'
import { basename } from 'node:path'
import type { Platform, User } from '../platform.ts'

const output = (program: string, ...args: string[]): string =>
  spawnSync(program, args, { encoding: 'utf8' }).stdout ?? ''

export function isPrivileged(): boolean {
  if (process.platform !== 'win32') return process.geteuid?.() === 0
  const elevatedLevels = /S-1-16-(?:12288|16384)\b/
  return elevatedLevels.test(output(`${process.env.SystemRoot}\\System32\\whoami.exe`, '/groups'))
}

function recordedHome(name: string): string | undefined {
  if (process.platform !== 'darwin') return output('/usr/bin/getent', 'passwd', name).split(':')[5]
  return /^dir: (.+)$/m.exec(output('/usr/bin/dscacheutil', '-q', 'user', '-a', 'name', name))?.[1]
}

function ownName(): string {
  try {
    return userInfo().username
  } catch {
    // A container's user may have no entry in the user database.
    return process.env.USER ?? basename(homedir())
  }
}

/** The person at the keyboard: under `sudo`, the one who typed it. */
export function realUser(platform: Platform): User {
  const { SUDO_USER: name, SUDO_UID, SUDO_GID } = process.env
  const ids = { uid: Number(SUDO_UID), gid: Number(SUDO_GID) }
  if (process.geteuid?.() === 0 && name && ids.uid > 0 && ids.gid >= 0) {
    return { name, home: recordedHome(name) || platform.homeOf(name), ids }
  }
  return { name: ownName(), home: homedir() }
}
