import { linux } from './linux.ts'
import type { Platform } from './platform.ts'
import { registryPolicies } from './windows.ts'

export const wsl: Platform = {
  ...linux,
  name: 'wsl',
  title: 'WSL',
  outerManagedFolder: '/mnt/c/Program Files/ClaudeCode',
  devicePolicies: ({ machine }) => registryPolicies(machine, '/mnt/c/Windows/System32/reg.exe'),
}
