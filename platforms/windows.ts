import type { Machine } from './machine.ts'
import type { DevicePolicy, Platform } from './platform.ts'
import { MANAGED_FOLDERS } from './systems.ts'

/** Under HKLM or HKCU. */
export const REGISTRY_KEY = 'SOFTWARE\\Policies\\ClaudeCode'
export const REGISTRY_VALUE = 'Settings'

const NPM_CLIENT = 'node_modules/@anthropic-ai/claude-code/bin/claude.exe'

async function query(machine: Machine, program: string, hive: 'HKLM' | 'HKCU'): Promise<DevicePolicy[]> {
  const found = { kind: hive === 'HKLM' ? 'registry' : 'user-registry', place: `${hive}\\${REGISTRY_KEY}` } as const
  const outcome = await machine.run([program, 'query', found.place, '/v', REGISTRY_VALUE])
  if (!outcome) return [{ ...found, unknown: 'was not read, since reg.exe cannot be run here' }]
  // The text of "not found" is translated, so only the exit code can be relied on.
  if (outcome.code !== 0) return []
  const text = /^[ \t]+Settings[ \t]+REG_(?:EXPAND_)?SZ[ \t]*([\s\S]*)/im.exec(outcome.stdout)?.[1]
  return [text === undefined ? { ...found, fault: 'has a Settings value that is not a string' } : { ...found, text }]
}

export async function registryPolicies(machine: Machine, program: string): Promise<DevicePolicy[]> {
  return (await Promise.all([query(machine, program, 'HKLM'), query(machine, program, 'HKCU')])).flat()
}

export const windows: Platform = {
  name: 'windows',
  title: 'Windows',
  managedFolder: MANAGED_FOLDERS.Windows_NT,
  join: (folder, ...parts) => [folder.replace(/[\\/]+$/, ''), ...parts].join('\\').replaceAll('/', '\\'),
  isAbsolute: (path) => /^(?:[a-z]:[\\/]|\\\\)/i.test(path),
  homeOf: (userName) => `C:\\Users\\${userName}`,
  elevation: 'administrator',
  neutralFolder: '\\',
  // npm's `claude.cmd` cannot be started without a shell, so the program that it starts is named instead.
  clientCommands: (home, env) => [
    'claude',
    `${home}\\.local\\bin\\claude.exe`,
    ...(env.PATH ?? '')
      .split(';')
      .filter(windows.isAbsolute)
      .map((folder) => windows.join(folder, NPM_CLIENT)),
  ],
  devicePolicies: ({ machine, env }) =>
    registryPolicies(machine, `${env.SystemRoot ?? 'C:\\Windows'}\\System32\\reg.exe`),
}
