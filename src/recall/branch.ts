// A transcript's file holds a tree: a rewind leaves its rows behind, and a compaction starts a new root.
import { recordIn, stringIn } from '../handoff/conversation/exchange.ts'

/** Where a row stands in the tree. */
export interface Link {
  uuid: string
  /** The id of the row before it; none for a conversation's first. */
  parent?: string
  isCompaction: boolean
  /** It came with the message before it, like a prompt that was typed during a step. */
  isAttached: boolean
  /** How many rows after `parent` were removed by "Summarize from here". They were not rewound. */
  summarized: number
}

export function linkOf(row: Record<string, unknown>): Link {
  const isCompaction = row.subtype === 'compact_boundary'
  const { preservedSegment, messagesSummarized } = recordIn(row.compactMetadata)
  const { tailUuid, anchorUuid = row.uuid } = recordIn(preservedSegment)
  return {
    uuid: stringIn(row.uuid),
    parent: stringIn(row.parentUuid ?? tailUuid ?? row.logicalParentUuid) || undefined,
    isCompaction,
    isAttached: row.type === 'attachment',
    summarized: (anchorUuid === row.uuid && Number(messagesSummarized)) || 0,
  }
}

/** The positions of the rows that lead to the row `newest`, or to the file's last row; oldest first. */
export function liveBranch(links: readonly Link[], newest?: string): number[] {
  const positions = new Map<string | undefined, number>()
  // A row can be written twice, and a result before its call.
  const earlier = links.map(({ uuid, parent }, at) => {
    const found = positions.get(parent)
    positions.set(uuid, at)
    return found
  })
  // Where the parent was never written, or its line is damaged, the row above stands in.
  const parents = links.map(({ parent, isCompaction }, at) =>
    isCompaction ? (earlier[at] ?? at - 1) : parent ? (earlier[at] ?? positions.get(parent) ?? at - 1) : -1,
  )

  const seen = new Set<number>()
  function climb(from: number, stop = -1): number[] {
    const branch: number[] = []
    for (let at = from; at >= 0 && at !== stop && !seen.has(at); at = parents[at] ?? -1) {
      seen.add(at)
      branch.push(at)
      const { parent, summarized } = links[at] as Link
      if (stop < 0 && parent && summarized > 0)
        for (const removed of climb(at - 1, parents[at]).slice(-summarized)) branch.push(removed)
    }
    return branch
  }
  let last = positions.get(newest) ?? links.length - 1
  while (links[last + 1]?.isAttached && parents[last + 1] === last) last++
  return climb(last).reverse()
}
