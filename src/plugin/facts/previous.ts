import type { EngineInterface } from 'claude-code'
import type { Exchange } from '../../handoff/conversation/exchange.ts'
import type { Saved } from '../../store/handoffs.ts'
import { handoffOfSession, loadHandoff, type Where } from '../store/keep.ts'

/**
 * The handoff that this context continues. Its message names it, so it follows a resume, a fork, a rewind and a clear;
 * after a compaction that never reached us, the session's pointer does.
 */
export async function previousHandoff(
  $: EngineInterface,
  where: Where,
  exchanges: readonly Exchange[],
): Promise<Saved | undefined> {
  const recaps = exchanges.filter((exchange) => exchange.kind === 'recap')
  const reference = recaps.findLast((recap) => recap.reference)?.reference
  if (reference) return loadHandoff($, where, reference)
  return recaps.length > 0 ? handoffOfSession($, where, await $.session.id()) : undefined
}
