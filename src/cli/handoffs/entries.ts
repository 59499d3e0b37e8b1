import type { HandoffRecord } from '../../handoff/record.ts'
import { readRecord } from '../../viewer/records.ts'
import { fileOf, type Project, type StoredHandoff } from '../../viewer/stored.ts'

/** A handoff has no record when it was made under another config folder, or before the project was moved. */
export interface Entry extends StoredHandoff {
  record?: HandoffRecord
}

/** The handoffs with their records, newest first. */
export async function entriesOf({ disk }: Project, handoffs: StoredHandoff[]): Promise<Entry[]> {
  const entries: Entry[] = []
  for (const handoff of handoffs.toReversed()) {
    const path = fileOf(handoff, 'json')
    entries.push({ ...handoff, record: path ? await readRecord(disk, path) : undefined })
  }
  return entries
}
