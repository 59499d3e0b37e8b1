import { decode } from '../src/shared/text.ts'
import { linux } from './linux.ts'
import type { Machine } from './machine.ts'
import { macos } from './macos.ts'
import type { Platform, PlatformName } from './platform.ts'
import { registryPolicies, windows } from './windows.ts'

const SYSTEM = '/mnt/c/Windows/System32/'

const wsl: Platform = {
  ...linux,
  name: 'wsl',
  title: 'WSL',
  outerManagedFolder: '/mnt/c/Program Files/ClaudeCode',
  async devicePolicies({ machine, isImage }) {
    // A container on a WSL kernel has no Windows around it to ask.
    const hasWindows = isImage || (await machine.stat(`${SYSTEM}reg.exe`).catch(() => undefined)) !== undefined
    return hasWindows ? registryPolicies(machine, SYSTEM) : []
  },
}

export const PLATFORMS: Record<PlatformName, Platform> = { linux, macos, windows, wsl }

/** Tells the platform from the machine alone, for the plugin, which has no `process`. */
export async function detectPlatform(machine: Machine, home: string): Promise<Platform> {
  if (windows.isAbsolute(home)) return windows
  if (await machine.stat('/System/Library/CoreServices').catch(() => undefined)) return macos
  const release = await machine.read('/proc/sys/kernel/osrelease').catch(() => undefined)
  return release && /microsoft|wsl/i.test(decode(release)) ? wsl : linux
}
