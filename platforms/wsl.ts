import { linux } from './linux.ts'
import type { Platform } from './platform.ts'
import { registryPolicies } from './windows.ts'

const SYSTEM = '/mnt/c/Windows/System32/'

export const wsl: Platform = {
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
