// The client keeps the last reply and its results whole, however large. A burst of reads can fill the window by itself.
import type { Row } from '../conversation/rows.ts'
import { refOfCall } from '../ref.ts'
import { clip, fairCap, sum, tokensOf } from '../tokens.ts'

export const BURST_TOKENS = 20_000

/** The rows with the last reply's results clipped, or undefined where they fit the room. A changed row is built anew. */
export function withBurstClipped(rows: readonly Row[], ids: ReadonlySet<string>, room: number): Row[] | undefined {
  const resultsIn = ({ toolResults = [] }: Row) => toolResults.filter(({ tool_use_id }) => ids.has(tool_use_id))
  const sizes = rows.flatMap(resultsIn).map(({ text }) => tokensOf(text))
  if (sum(sizes) <= Math.max(room, BURST_TOKENS)) return undefined
  const cap = fairCap(sizes, BURST_TOKENS)
  return rows.map((row) => {
    if (resultsIn(row).every(({ text }) => tokensOf(text) <= cap)) return row
    const toolResults = row.toolResults?.map(({ tool_use_id, text, isError }) => ({
      tool_use_id,
      isError,
      text: clip(text, cap, refOfCall(tool_use_id)),
    }))
    return { role: row.role, text: row.text, toolUses: [], toolResults }
  })
}
