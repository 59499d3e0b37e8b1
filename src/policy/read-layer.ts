import type { Machine } from '../../platforms/machine.ts'
import { decode } from '../shared/text.ts'
import type { BadFile, Layer } from './diagnosis.ts'
import { MAX_SETTINGS_BYTES, parseSettings } from './parse.ts'

/** What became of one place that may hold settings. With none of the three, it does not exist. */
export interface Reading {
  layer?: Layer
  broken?: BadFile
  unreadable?: BadFile
}

export const UNREADABLE = 'cannot be read by this user'

export function readingOf(place: string, text: string): Reading {
  const parsed = parseSettings(text)
  return 'settings' in parsed ? { layer: { place, ...parsed } } : { broken: { place, ...parsed } }
}

export async function readLayer(machine: Machine, place: string): Promise<Reading> {
  try {
    const stat = await machine.stat(place)
    // Under `$`, a link that leads nowhere is `other`. Like a pipe, it is not read.
    if (!stat || stat.kind === 'other') return {}
    if (stat.kind === 'folder') return { broken: { place, fault: 'is a folder', isPassedOver: true } }
    if (stat.size > MAX_SETTINGS_BYTES) return { broken: { place, fault: 'is larger than 2 MiB', isPassedOver: true } }
    const bytes = await machine.read(place)
    if (!bytes) return {}
    if (bytes[0] === 0xfe && bytes[1] === 0xff) return { broken: { place, fault: 'is saved as big-endian UTF-16' } }
    return readingOf(place, decode(bytes))
  } catch {
    return { unreadable: { place, fault: UNREADABLE } }
  }
}

/** `/etc/claude-code/managed-settings.json has a comment on line 3` */
export const describeBadFile = ({ place, fault, line }: BadFile): string =>
  `${place} ${fault}${line === undefined ? '' : ` on line ${line}`}`
