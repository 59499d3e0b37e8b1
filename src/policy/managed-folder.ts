import { canUsersEnter, canUsersRead, type Host } from '../../platforms/platform.ts'
import { DROP_IN_FOLDER, MANAGED_FILE } from './places.ts'
import { type Reading, readLayer, UNREADABLE } from './read-layer.ts'

export interface ManagedFolder {
  /** In load order. */
  readings: Reading[]
  dropIns: string[]
  hasManagedMcp: boolean
}

export const isLoaded = (name: string): boolean => name.endsWith('.json') && !name.startsWith('.')

/** Root reads everything, so it has to go by the modes to see what users cannot. */
async function closedToUsers({ machine, isPrivileged }: Host, place: string, isOpen = canUsersRead): Promise<Reading> {
  const stat = isPrivileged ? await machine.stat(place).catch(() => undefined) : undefined
  return stat && isOpen(stat) === false ? { unreadable: { place, fault: 'cannot be read by ordinary users' } } : {}
}

export async function readManagedFolder(host: Host, folder: string): Promise<ManagedFolder> {
  const { machine, platform } = host
  const dropInFolder = platform.join(folder, DROP_IN_FOLDER)
  const statOf = (path: string) => machine.stat(path).catch(() => undefined)
  const [names, mcp] = await Promise.all([
    machine.list(dropInFolder).catch(() => null),
    statOf(platform.join(folder, 'managed-mcp.json')),
  ])
  const candidates = (names ?? []).filter(isLoaded).sort()
  const stats = await Promise.all(candidates.map((name) => statOf(platform.join(dropInFolder, name))))
  const dropIns = candidates.filter((_, index) => stats[index]?.kind !== 'folder')
  const files = [platform.join(folder, MANAGED_FILE), ...dropIns.map((name) => platform.join(dropInFolder, name))]
  const readings = await Promise.all([
    ...files.map((file) => readLayer(machine, file)),
    closedToUsers(host, folder, canUsersEnter),
    ...[dropInFolder, ...files].map((place) => closedToUsers(host, place)),
  ])
  if (names === null) readings.push({ unreadable: { place: dropInFolder, fault: UNREADABLE } })
  return { readings, dropIns, hasManagedMcp: mcp !== undefined }
}
