// A run is a tree. A page shows one path through it, and only so much of that, so that its size does not grow with the run.

import { recordFor, referencesIn } from './listing.ts'
import { projectOf, type Store } from './paths.ts'
import { type HandoffRecord, readRecord } from './record.ts'

export const MOST_EARLIER = 7

export interface Neighbours {
  /** Those that lead to a handoff, oldest first. */
  earlier: HandoffRecord[]
  next: HandoffRecord[]
}

/** As far as they are still kept. */
export async function neighboursOf(store: Store, record: HandoffRecord): Promise<Neighbours> {
  const earlier: HandoffRecord[] = []
  for (let at = record.previous; at && earlier.length < MOST_EARLIER; ) {
    const before = await recordFor(store, at)
    if (before) earlier.unshift(before)
    at = before?.previous
  }
  // Format 1 did not record what came next.
  const others = record.oldFolder ? await referencesIn(store, [projectOf(record.reference)]) : []
  const later = [...new Set([...others.reverse(), ...record.next])].map((one) => readRecord(store, one))
  return {
    earlier,
    next: (await Promise.all(later)).filter((one): one is HandoffRecord => one?.previous === record.reference),
  }
}
