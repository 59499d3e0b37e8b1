import type { HandoffRecord } from '../../handoff/record.ts'
import { readRecord } from '../../viewer/records.ts'
import { fileOf, type Project, type StoredHandoff } from '../../viewer/stored.ts'

/** All that a list needs of a record. Keeping thousands of whole ones takes the garbage collector longer than reading them. */
type Summary = Pick<HandoffRecord, 'goal' | 'writer' | 'mode' | 'tokensBefore' | 'tokensAfter'> & { previous?: string }

/** A handoff has no record when it was made under another config folder, or before the project was moved. */
export interface Entry extends StoredHandoff {
  record?: Summary
}

function summaryOf({ goal, writer, mode, tokensBefore, tokensAfter, earlier }: HandoffRecord): Summary {
  return { goal, writer, mode, tokensBefore, tokensAfter, previous: earlier.at(-1) }
}

/** The handoffs with their records, newest first. */
export async function entriesOf({ disk }: Project, handoffs: StoredHandoff[]): Promise<Entry[]> {
  const entries: Entry[] = []
  for (const handoff of handoffs.toReversed()) {
    const path = fileOf(handoff, '.json')
    const record = path ? await readRecord(disk, path) : undefined
    entries.push({ id: handoff.id, files: handoff.files, record: record && summaryOf(record) })
  }
  return entries
}
