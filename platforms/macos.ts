import { linux } from './linux.ts'
import type { Machine } from './machine.ts'
import type { DevicePolicy, Platform } from './platform.ts'

export const PREFERENCE_DOMAIN = 'com.anthropic.claudecode'

const PREFERENCES = '/Library/Managed Preferences'

async function parse(machine: Machine, path: string): Promise<unknown> {
  if (machine.parsePlist) return machine.parsePlist((await machine.read(path)) ?? new Uint8Array())
  const outcome = await machine.run(['/usr/bin/plutil', '-convert', 'json', '-o', '-', '--', path])
  return JSON.parse(outcome?.stdout ?? '')
}

async function profileAt(machine: Machine, place: string): Promise<DevicePolicy[]> {
  try {
    return (await machine.stat(place)) ? [{ kind: 'profile', place, value: await parse(machine, place) }] : []
  } catch {
    return [{ kind: 'profile', place, unknown: 'it cannot be read as a property list' }]
  }
}

export const macos: Platform = {
  ...linux,
  name: 'macos',
  title: 'macOS',
  managedFolder: '/Library/Application Support/ClaudeCode',
  homeOf: (userName) => (userName === 'root' ? '/var/root' : `/Users/${userName}`),
  managedOwner: { user: 'root', group: 'wheel' },
  async devicePolicies(machine, userName) {
    const places = [`${PREFERENCES}/${userName}`, PREFERENCES].map((folder) => `${folder}/${PREFERENCE_DOMAIN}.plist`)
    return (await Promise.all(places.map((place) => profileAt(machine, place)))).flat()
  },
}
