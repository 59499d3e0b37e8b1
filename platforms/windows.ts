import type { Machine } from './machine.ts'
import type { DevicePolicy, Platform } from './platform.ts'
import { MANAGED_FOLDERS } from './systems.ts'

/** Under HKLM or HKCU. */
export const REGISTRY_KEY = 'SOFTWARE\\Policies\\ClaudeCode'
export const REGISTRY_VALUE = 'Settings'

const NPM_CLIENT = 'node_modules/@anthropic-ai/claude-code/bin/claude.exe'

const VALUE_LINE = /^[ \t]+Settings[ \t]+(REG_\w+)[ \t]*([\s\S]*)/im

/** reg.exe exits 1 whatever went wrong, and its words are translated. So only a listing shows that a value is absent. */
async function isAbsent(machine: Machine, system: string, key: string): Promise<boolean> {
  const list = (path: string) => machine.run([`${system}reg.exe`, 'query', path])
  const parent = await list(key.slice(0, key.lastIndexOf('\\')))
  if (parent?.code === 0 && !/\\Policies\\ClaudeCode\s*$/im.test(parent.stdout)) return true
  const own = await list(key)
  return own?.code === 0 && !VALUE_LINE.test(own.stdout)
}

/** reg.exe prints in the console's code page, and has `?` or a look-alike, such as a plain quote, for what that lacks. */
function mayBeGarbled(text: string): boolean {
  try {
    JSON.parse(text.trim() || '{}')
    return /[^\s -~]|\?/.test(text)
  } catch {
    return true
  }
}

/** The value by way of its UTF-16 code units, which no code page touches. Constrained Language mode allows all of it. */
async function exactText(machine: Machine, system: string, hive: string): Promise<string | undefined> {
  const script = `[int[]][char[]](Get-ItemProperty ${hive}:\\${REGISTRY_KEY}).${REGISTRY_VALUE}`
  const program = system + ['WindowsPowerShell', 'v1.0', 'powershell.exe'].join(system.at(-1))
  const outcome = await machine.run([program, '-NoProfile', '-NonInteractive', '-Command', script])
  const units = outcome?.code === 0 ? outcome.stdout.match(/\d+/g) : undefined
  return units?.map((unit) => String.fromCharCode(Number(unit))).join('')
}

async function query(machine: Machine, system: string, hive: 'HKLM' | 'HKCU'): Promise<DevicePolicy[]> {
  const found = { kind: hive === 'HKLM' ? 'registry' : 'user-registry', place: `${hive}\\${REGISTRY_KEY}` } as const
  const outcome = await machine.run([`${system}reg.exe`, 'query', found.place, '/v', REGISTRY_VALUE])
  if (!outcome) return [{ ...found, unknown: 'was not read, since reg.exe cannot be run here' }]
  if (outcome.code !== 0) {
    return (await isAbsent(machine, system, found.place))
      ? []
      : [{ ...found, unknown: 'was not read, since reg.exe failed' }]
  }
  const [, type = '', printed = ''] = VALUE_LINE.exec(outcome.stdout) ?? []
  if (!/^REG_(?:EXPAND_)?SZ$/.test(type)) return [{ ...found, fault: 'has a Settings value that is not a string' }]
  const text = mayBeGarbled(printed) ? await exactText(machine, system, hive) : printed
  const unknown = 'was not read, since reg.exe may have changed its characters and PowerShell cannot be run'
  return [text === undefined ? { ...found, unknown } : { ...found, text }]
}

/** `system` is the System32 folder, with its final separator. */
export async function registryPolicies(machine: Machine, system: string): Promise<DevicePolicy[]> {
  return (await Promise.all([query(machine, system, 'HKLM'), query(machine, system, 'HKCU')])).flat()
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
  devicePolicies: ({ machine, env }) => registryPolicies(machine, `${env.SystemRoot ?? 'C:\\Windows'}\\System32\\`),
}
