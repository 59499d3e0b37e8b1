import { linux } from './linux.ts'
import type { Machine } from './machine.ts'
import type { DevicePolicy, Platform } from './platform.ts'
import { MANAGED_FOLDERS } from './systems.ts'

export const PREFERENCE_DOMAIN = 'com.anthropic.claudecode'

const PREFERENCES = '/Library/Managed Preferences'

async function parse(machine: Machine, path: string, bytes: Uint8Array): Promise<unknown> {
  if (machine.parsePlist) return machine.parsePlist(bytes)
  const outcome = await machine.run(['/usr/bin/plutil', '-convert', 'json', '-o', '-', '--', path])
  return outcome && JSON.parse(outcome.stdout)
}

async function profileAt(machine: Machine, place: string): Promise<DevicePolicy[]> {
  const found = { kind: 'profile', place } as const
  const bytes = await machine.read(place).catch(() => null)
  if (bytes === undefined) return []
  if (bytes === null) return [{ ...found, unknown: 'cannot be read by this user' }]
  try {
    const value = await parse(machine, place, bytes)
    return [
      value === undefined ? { ...found, unknown: 'was not read, since plutil cannot be run' } : { ...found, value },
    ]
  } catch {
    return [{ ...found, fault: 'is not a property list' }]
  }
}

export const macos: Platform = {
  ...linux,
  name: 'macos',
  title: 'macOS',
  managedFolder: MANAGED_FOLDERS.Darwin,
  homeOf: (userName) => (userName === 'root' ? '/var/root' : `/Users/${userName}`),
  managedOwner: { user: 'root', group: 'wheel' },
  async devicePolicies({ machine, user }) {
    const places = [`${PREFERENCES}/${user.name}`, PREFERENCES].map((folder) => `${folder}/${PREFERENCE_DOMAIN}.plist`)
    return (await Promise.all(places.map((place) => profileAt(machine, place)))).flat()
  },
}
