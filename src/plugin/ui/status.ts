// What Carryover says unasked and quietly: one dim line under the prompt, and that the cache has gone cold.
import type { EngineInterface, On } from 'claude-code'
import { hasBegun } from '../../handoff/conversation/read.ts'
import { figure } from '../../handoff/tokens.ts'
import { oneLine } from '../../shared/text.ts'
import type { HandoffRecord } from '../../store/record.ts'
import { coldTokens, conversationNow, measuredSize } from '../client/conversation.ts'
import { writtenOf } from '../draft/machine.ts'
import type { State } from '../state.ts'
import { recentHandoffs } from '../store/keep.ts'

/** Further off than this, after a rewind or a change of model, a handoff is no news. */
const NEAR_TOKENS = 40_000

/** By then the first screen is drawn. */
const SETTLED_MS = 200
const RECENT_DAYS = 3

let shown: string | undefined
let expiry: { cancel: () => void } | undefined

/** The client's own `$.ui.status` is drawn as a warning. */
export function hookStatus(on: On): void {
  on('ui.render', { component: 'StatusLine' }, async ($, e, next) => {
    if (!shown) return next(e)
    const { Box, Text } = $.ui.resolve(e)
    const line = Text({ dimColor: true, wrap: 'truncate-end', children: shown })
    return Box({ flexDirection: 'column', children: [await next(e), line] })
  })
}

export function showStatus($: EngineInterface, text?: string): void {
  if (text !== shown) $.ui.invalidate('ui.render')
  shown = text
}

/** From the moment a draft starts, says how far off the handoff is and whether the brief is ready. */
export function showNearness($: EngineInterface, { draft }: State, left = Infinity): void {
  const when = left > 0 ? `in about ${Math.ceil(left / 1000)}k tokens` : 'at the next step'
  const brief = writtenOf(draft) ? 'brief ready' : draft.is === 'writing' ? 'writing the brief' : 'no brief yet'
  showStatus($, draft.is === 'none' || left > NEAR_TOKENS ? undefined : `Handoff ${when} · ${brief}`)
}

/** A handoff's goal, branch and age. */
export function recordLine({ goal, id, branch, createdAt }: HandoffRecord): string {
  const minutes = Math.max(1, (Date.now() - Date.parse(createdAt)) / 60_000) | 0
  const age =
    minutes < 60 ? `${minutes} min` : minutes < 2880 ? `${(minutes / 60) | 0} h` : `${(minutes / 1440) | 0} days`
  return oneLine([`${age} ago`, branch, goal || id].filter(Boolean).join(' · '))
}

/** Says once, when the prompt cache of a large conversation has expired, what the next turn will cost. */
export async function watchCache($: EngineInterface, state: State): Promise<void> {
  if (!state.isInteractive) return
  const left = ((await $.session.usage()).promptCache?.expiresAt ?? 0) - Date.now()
  expiry?.cancel()
  if (left > 0) expiry = $.clock.after(left + SETTLED_MS, () => watchCache($, state))
  const tokens = left > 0 || state.turnId ? 0 : await coldTokens($)
  if (tokens)
    $.ui.log(`The prompt cache has gone cold: the next turn re-reads ${figure(tokens)} tokens. /handoff avoids that.`)
}

/** A new conversation is told of the project's latest handoff, and a resumed one of its cache. Nothing waits for it. */
export function noteOpened($: EngineInterface, state: State): void {
  if (!state.isInteractive) return
  $.clock.after(SETTLED_MS, async () => {
    if (await measuredSize($)) return watchCache($, state)
    const [record] = await recentHandoffs($, state, 1, RECENT_DAYS)
    if (record && !hasBegun(await conversationNow($)) && !state.turnId)
      showStatus($, `/handoff-resume goes on from ${recordLine(record)}`)
  })
}
