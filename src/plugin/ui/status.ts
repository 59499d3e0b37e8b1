// The one status line.
import type { EngineInterface } from 'claude-code'
import { writtenOf } from '../draft/machine.ts'
import type { State } from '../state.ts'

/** Further off than this, after a rewind or a change of model, a handoff is no news. */
const NEAR_TOKENS = 40_000

let shown: string | undefined

export function showStatus($: EngineInterface, text?: string): void {
  if (text !== shown) $.ui.status(text)
  shown = text
}

/** From the moment a draft starts, says how far off the handoff is and whether the brief is ready. */
export function showNearness(
  $: EngineInterface,
  { draft, isInteractive }: State,
  left = Number.POSITIVE_INFINITY,
): void {
  if (!isInteractive) return
  const when = left > 0 ? `in about ${Math.ceil(left / 1000)}k tokens` : 'at the next step'
  const brief = writtenOf(draft) ? 'brief ready' : draft.is === 'writing' ? 'writing the brief' : 'no brief yet'
  showStatus($, draft.is === 'none' || left > NEAR_TOKENS ? undefined : `Handoff ${when} · ${brief}`)
}
