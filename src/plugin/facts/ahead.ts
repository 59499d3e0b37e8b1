// Gathers a handoff's facts while the model is replying, so that a step which only reads leaves nothing to ask at the pause.
import type { EngineInterface } from 'claude-code'
import { readConversation } from '../../handoff/conversation/read.ts'
import type { Row } from '../../handoff/conversation/rows.ts'
import { tokensOfUserRows } from '../../handoff/conversation/sizes.ts'
import { BURST_TOKENS } from '../../handoff/message/burst.ts'
import { allRows, conversationNow } from '../client/conversation.ts'
import { repliesObserved } from '../context.ts'
import { factsOnly, makeUnsaved } from '../pipeline.ts'
import type { State } from '../state.ts'
import { type Facts, gather, sizesOf } from './gather.ts'

const READING_TOOLS = new Set(['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch'])

let ahead: { turnId: string; rows: readonly Row[]; facts: Facts } | undefined
let isGathering = false

/** For when a request goes out. It does nothing until a draft shows that a handoff is near. */
export async function gatherAhead($: EngineInterface, state: State): Promise<void> {
  await repliesObserved()
  const { turnId } = state
  if (isGathering) return
  ahead = undefined
  if (state.draft.is === 'none' || !turnId) return
  isGathering = true
  try {
    const rows = await allRows($)
    const facts = await gather($, state, conversationNow($, rows))
    ahead = { turnId, rows, facts }
    // Code runs several times slower the first time.
    makeUnsaved(
      state,
      facts,
      { mode: 'in-place' },
      { ...factsOnly(facts), seenUpTo: facts.conversation.exchanges.length },
    )
  } catch {
    // The compaction gathers them itself, and reports what fails.
  }
  isGathering = false
}

/** Those facts with the newest step, if that is all that has happened since, and it changed nothing and is no burst. */
export function factsAhead($: EngineInterface, state: State, rows: readonly Row[]): Promise<Facts> | undefined {
  // Work in the background may have changed files meanwhile.
  if (!ahead || ahead.turnId !== state.turnId || ahead.facts.ledger.background.length > 0) return undefined
  const { length } = ahead.rows
  const step = rows.slice(length)
  const reads = step.flatMap(({ toolUses }) => toolUses)
  const isOnlyReading =
    rows[length - 1]?.handle === ahead.rows.at(-1)?.handle &&
    reads.length > 0 &&
    reads.every(({ tool }) => READING_TOOLS.has(tool)) &&
    step.every(
      ({ role, text, toolResults = [] }) =>
        role === 'assistant' ||
        (!text && toolResults.every((result) => reads.some((use) => use.tool_use_id === result.tool_use_id))),
    )
  return isOnlyReading && tokensOfUserRows(step) <= BURST_TOKENS ? withStep($, state, ahead.facts, step) : undefined
}

async function withStep($: EngineInterface, state: State, facts: Facts, step: readonly Row[]): Promise<Facts> {
  const exchanges = [...facts.conversation.exchanges, ...readConversation(step, []).exchanges]
  await repliesObserved()
  const sizes = await sizesOf($, state, exchanges, state.context.growth.at(-1) ?? 0)
  return { ...facts, ...sizes, conversation: { ...facts.conversation, exchanges } }
}
