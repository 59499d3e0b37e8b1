import { asUserSees, type DevicePolicy, type Host } from '../../platforms/platform.ts'
import type { BadFile, Layer, Source, SourceKind } from './diagnosis.ts'
import { inForce } from './in-force.ts'
import { type ManagedFolder, readManagedFolder } from './managed-folder.ts'
import { SERVER_CACHE } from './places.ts'
import { policyOfPlist } from './profile.ts'
import { type Reading, readingOf, readLayer } from './read-layer.ts'

/** Every source on the machine's disk or in its registry, before any is ranked out. */
export interface Gathered {
  /** The cached server-managed settings, which count only for some logins. */
  server?: Source
  /** Highest rank first. Some may hold no policy key. */
  local: Source[]
  folder: ManagedFolder
  broken: BadFile[]
  unreadable: BadFile[]
  /** Profiles and registry keys that could not be looked at. */
  unseen: BadFile[]
}

const DEVICE_NAMES = {
  profile: 'the MDM profile',
  registry: 'the registry policy',
  'user-registry': 'the registry policy',
}

export const sourceOf = (kind: SourceKind, name: string, layers: Layer[]): Source => ({
  kind,
  name,
  layers,
  settings: inForce(layers),
})

const layersIn = (readings: Reading[]): Layer[] => readings.flatMap(({ layer }) => layer ?? [])

function readDevicePolicy(found: DevicePolicy): Reading {
  const { place } = found
  if ('unknown' in found) return {}
  if ('text' in found) return readingOf(place, found.text)
  const parsed = 'fault' in found ? { fault: found.fault } : policyOfPlist(found.value)
  return 'settings' in parsed ? { layer: { place, ...parsed } } : { broken: { place, ...parsed } }
}

export async function gatherSources(host: Host): Promise<Gathered> {
  const { platform, configFolder } = host
  const outer = platform.outerManagedFolder
  const [cache, found, folder, outerFolder] = await Promise.all([
    readLayer(asUserSees(host), platform.join(configFolder, SERVER_CACHE)),
    platform.devicePolicies(host),
    readManagedFolder(host, platform.managedFolder),
    // Windows decides who reads its files, whatever modes WSL shows for them.
    outer ? readManagedFolder({ ...host, isPrivileged: false }, outer) : undefined,
  ])
  const candidates = [
    ...found.map((one) => ({
      kind: one.kind,
      name: `${DEVICE_NAMES[one.kind]} ${one.place}`,
      readings: [readDevicePolicy(one)],
    })),
    { kind: 'windows-files', name: `the Windows managed files in ${outer}`, readings: outerFolder?.readings ?? [] },
    { kind: 'files', name: `the managed files in ${platform.managedFolder}`, readings: folder.readings },
  ] satisfies { kind: SourceKind; name: string; readings: Reading[] }[]

  const inherits = (kinds: SourceKind[]): boolean =>
    candidates
      .filter(({ kind }) => kinds.includes(kind))
      .some(({ readings }) => inForce(layersIn(readings)).wslInheritsWindowsSettings === true)
  const counts = (kind: SourceKind): boolean => {
    if (!outer || kind === 'files') return true
    return inherits(['registry', 'windows-files']) && (kind !== 'user-registry' || inherits([kind]))
  }
  const counted = candidates.filter(({ kind }) => counts(kind))
  const fromAdmins = counted.filter(({ kind }) => kind !== 'user-registry')
  const ranked = [...fromAdmins, ...counted.filter(({ kind }) => kind === 'user-registry')]
  const readings = fromAdmins.flatMap((candidate) => candidate.readings)
  return {
    server: cache.layer && sourceOf('server', 'the server-managed settings', [{ ...cache.layer, place: SERVER_PLACE }]),
    local: ranked.map(({ kind, name, readings }) => sourceOf(kind, name, layersIn(readings))),
    folder,
    broken: readings.flatMap(({ broken }) => broken ?? []),
    unreadable: readings.flatMap(({ unreadable }) => unreadable ?? []),
    unseen: found.flatMap((one) =>
      'unknown' in one && one.kind !== 'user-registry' ? { place: one.place, fault: one.unknown } : [],
    ),
  }
}

/** Stands for the cache's path, since editing the cache fixes nothing. */
export const SERVER_PLACE = 'the server-managed settings (claude.ai admin console)'

export const SERVER_UNKNOWN =
  'The server-managed settings are unknown: Claude Code has saved none for this user. Any that exist outrank every other source.'
