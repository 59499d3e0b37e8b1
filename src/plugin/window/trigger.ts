import type { EngineInterface } from 'claude-code'
import { type ClientTrigger, chooseThreshold, tokensAtClient, windowFor } from '../../handoff/threshold.ts'
import { sum } from '../../handoff/tokens.ts'
import { log } from '../log.ts'
import type { State, Trigger } from '../state.ts'
import { releaseWindow, setWindow } from './variables.ts'

const USUAL_RESERVE = 33_000
/** Without the hook, a fresh session must come this far before the client's own compaction to come first. */
const LEAD_TOKENS = 10_000

const CHOOSERS: Record<string, string> = {
  env: 'CLAUDE_CODE_AUTO_COMPACT_WINDOW',
  settings: 'autoCompactWindow in the settings',
}

type Context = Pick<ClientTrigger, 'modelWindow' | 'window' | 'reserve'> &
  Pick<Trigger, 'isAutomatic' | 'overhead'> & { source: string }

/** Whether the client compacts by itself, and what a request holds besides the messages. Both can change at any time. */
export async function readContext($: EngineInterface): Promise<Context> {
  const { window, breakdown } = (await $.session.usage({ breakdown: 'summary' })).context
  const fixed = breakdown?.categories.filter(({ kind, id }) => kind === 'used' && id !== 'messages') ?? []
  return {
    modelWindow: window,
    window: breakdown?.rawMaxTokens ?? window,
    source: breakdown?.autocompactSource ?? 'auto',
    reserve: breakdown?.autoCompactThreshold ? breakdown.rawMaxTokens - breakdown.autoCompactThreshold : USUAL_RESERVE,
    isAutomatic: breakdown?.isAutoCompactEnabled ?? true,
    overhead: sum(fixed.map(({ tokens }) => tokens)),
  }
}

async function settle($: EngineInterface, state: State, model: string, basis: string): Promise<Trigger> {
  // Our own window would hide what the user or the organization chose.
  if (state.trigger?.isWindowOurs) await releaseWindow($)
  const [{ source, isAutomatic, overhead, ...sizes }, override] = await Promise.all([
    readContext($),
    $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
  ])
  const percent = Number(override) > 0 && Number(override) <= 100 ? Number(override) : undefined
  const chosenBy = percent ? 'CLAUDE_AUTOCOMPACT_PCT_OVERRIDE' : CHOOSERS[source]
  const client: ClientTrigger = { model, ...sizes, percent, chosenBy }
  const threshold = chooseThreshold(client, state.pinned)
  const atClient = tokensAtClient(client)

  const isWindowOurs = state.mode === 'in-place' && isAutomatic && threshold.tokens !== atClient
  if (isWindowOurs) {
    const { window, percent } = windowFor(threshold.tokens, client.reserve)
    await setWindow($, window, percent)
  }
  if (state.mode === 'fresh-session') {
    threshold.tokens = Math.min(threshold.tokens, state.hasHook ? atClient : atClient - LEAD_TOKENS)
  }
  log(
    $,
    state,
    `Threshold ${threshold.tokens} (${threshold.source}); mode ${state.mode}${isAutomatic ? '' : '; automatic compaction is off'}.`,
  )
  return { ...threshold, basis, isAutomatic, overhead, reserve: client.reserve, isWindowOurs }
}

/** The trigger for the model, worked out anew only when the model or the settings behind it have changed. */
export async function triggerFor($: EngineInterface, state: State, model?: string): Promise<Trigger> {
  const [current, { autoCompactWindow, autoCompactEnabled, modelSettings }] = await Promise.all([
    model ?? $.session.model(),
    $.settings.read(),
  ])
  const basis = JSON.stringify([current, autoCompactWindow, autoCompactEnabled, modelSettings])
  if (state.trigger?.basis !== basis) state.trigger = await settle($, state, current, basis)
  return state.trigger
}

/** Has the client compact before its next request, until the trigger is forgotten. */
export async function triggerAtOnce($: EngineInterface): Promise<void> {
  const { window, percent } = windowFor(1, USUAL_RESERVE)
  await releaseWindow($)
  await setWindow($, window, percent)
}

/** Gives the window back, for a command that is about to read or change it. */
export async function forgetTrigger($: EngineInterface, state: State): Promise<void> {
  state.trigger = undefined
  await releaseWindow($)
}
