import { existsSync, statSync } from 'node:fs'
import { release } from 'node:os'
import { resolve } from 'node:path'
import { ProblemError } from '../../src/shared/problem.ts'
import { PLATFORMS } from '../index.ts'
import type { Host, Platform, PlatformName } from '../platform.ts'
import { configFolderOf } from './files.ts'
import { locateIn } from './locate.ts'
import { nodeMachine } from './machine.ts'
import { isPrivileged, realUser } from './user.ts'

export interface NodeHost extends Host {
  /** The absolute `--root`, if any. */
  root?: string
  /** Where one of the machine's paths lies for this process. */
  locate(path: string): string
}

export function thisPlatform(): Platform {
  if (process.platform === 'win32') return PLATFORMS.windows
  if (process.platform === 'darwin') return PLATFORMS.macos
  return process.env.WSL_DISTRO_NAME || /microsoft|wsl/i.test(release()) ? PLATFORMS.wsl : PLATFORMS.linux
}

function liveHost(): NodeHost {
  const platform = thisPlatform()
  const user = realUser(platform)
  const { env } = process
  const locate = (path: string): string => path
  return {
    machine: nodeMachine(platform, { locate, runner: user }),
    userMachine: user.ids && nodeMachine(platform, { locate, runner: user, reader: user }),
    platform,
    user,
    configFolder: configFolderOf(user.home),
    isPrivileged: isPrivileged(),
    isImage: false,
    env,
    locate,
  }
}

function imageHost(root: string, platform: Platform): NodeHost {
  const top = existsSync(root) ? statSync(root) : undefined
  if (!top?.isDirectory()) {
    throw new ProblemError(
      `${root} is not a folder.`,
      'Give --root the top folder of an image or of a copy of a machine.',
    )
  }
  const locate = (path: string): string => locateIn(root, path)
  const caller = realUser(thisPlatform())
  const hasSameHome = platform.isAbsolute(caller.home) && existsSync(locate(caller.home))
  const user = { ...caller, home: hasSameHome ? caller.home : platform.homeOf(caller.name) }
  const chosen = process.env.CLAUDE_CONFIG_DIR
  return {
    machine: nodeMachine(platform, { locate, top }),
    platform,
    user,
    configFolder: chosen && platform.isAbsolute(chosen) ? chosen : platform.join(user.home, '.claude'),
    isPrivileged: isPrivileged(),
    isImage: true,
    // This process's variables say nothing about another machine.
    env: {},
    root,
    locate,
  }
}

/** This machine, or the image that `--root` and `--platform` name. */
export function nodeHost({ root, platform }: { root?: string; platform?: PlatformName } = {}): NodeHost {
  return root === undefined ? liveHost() : imageHost(resolve(root), platform ? PLATFORMS[platform] : thisPlatform())
}
