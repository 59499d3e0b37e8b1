// Reads stored records back. One that is damaged, or of a format that this version does not know, counts as missing.
import { HANDOFF_ID } from '../handoff/locations.ts'
import type { HandoffRecord, SessionPointer, Size } from '../handoff/record.ts'
import type { Disk } from './disk.ts'

const isSize = (size?: Partial<Size>): boolean => Number.isFinite(size?.tokens)
const isId = (id: unknown): boolean => typeof id === 'string' && HANDOFF_ID.test(id)

/** The fields of a stored JSON object of the present format. */
export async function readStored<Shape>(disk: Pick<Disk, 'read'>, path: string): Promise<Partial<Shape> | undefined> {
  try {
    const value = JSON.parse(await disk.read(path))
    return value.format === 1 ? value : undefined
  } catch {
    return undefined
  }
}

export async function readRecord(disk: Pick<Disk, 'read'>, path: string): Promise<HandoffRecord | undefined> {
  const record = await readStored<HandoffRecord>(disk, path)
  const isWhole =
    record &&
    isId(record.id) &&
    path.endsWith(`${record.id}.json`) &&
    [record.goal, record.writer, record.folder, record.createdAt].every((text) => typeof text === 'string') &&
    [record.tokensBefore, record.tokensAfter].every(isSize) &&
    Number.isFinite(record.threshold) &&
    Array.isArray(record.earlier) &&
    record.earlier.every(isId) &&
    Array.isArray(record.growth) &&
    record.growth.every((size) => typeof size === 'number')
  return isWhole ? (record as HandoffRecord) : undefined
}

export async function readPointer(disk: Pick<Disk, 'read'>, path: string): Promise<SessionPointer | undefined> {
  const pointer = await readStored<SessionPointer>(disk, path)
  const isWhole = typeof pointer?.record === 'string' && typeof (pointer.link ?? '') === 'string'
  return isWhole ? (pointer as SessionPointer) : undefined
}

/** The records that are left of these handoffs, in the same order. */
export async function readRecords(disk: Disk, privateFolder: string, ids: string[]): Promise<HandoffRecord[]> {
  const records: HandoffRecord[] = []
  for (const id of ids) {
    const record = await readRecord(disk, `${privateFolder}/${id}.json`)
    if (record) records.push(record)
  }
  return records
}

/** A run is named after its first handoff. */
export const runOf = (record: HandoffRecord): string => record.earlier[0] ?? record.id
