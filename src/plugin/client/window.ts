// The window that the client compacts against. It is moved through the client's environment, which leaves nothing
// behind. A nested `claude` inherits the variables, so a third one says which values are ours.
import type { EngineInterface } from 'claude-code'
import { type ClientWindow, windowFor } from '../../handoff/threshold.ts'
import { sum } from '../../handoff/tokens.ts'

const USUAL_RESERVE = 33_000

const CHOOSERS: Record<string, string> = {
  env: 'CLAUDE_CODE_AUTO_COMPACT_WINDOW',
  settings: 'autoCompactWindow in the settings',
}

export interface WindowReading extends ClientWindow {
  /** False where the user has switched automatic compaction off. */
  isAutomatic: boolean
  /** What every request holds besides the messages, as the client estimates it. */
  overhead: number
}

export async function readWindow($: EngineInterface, model: string): Promise<WindowReading> {
  const [{ context }, override] = await Promise.all([
    $.session.usage({ breakdown: 'summary' }),
    $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
  ])
  const { window, breakdown } = context
  const fixed = breakdown?.categories.filter(({ kind, id }) => kind === 'used' && id !== 'messages') ?? []
  const percent = Number(override) > 0 && Number(override) <= 100 ? Number(override) : undefined
  return {
    model,
    modelWindow: window,
    window: breakdown?.rawMaxTokens ?? window,
    reserve: breakdown?.autoCompactThreshold ? breakdown.rawMaxTokens - breakdown.autoCompactThreshold : USUAL_RESERVE,
    percent,
    chosenBy: percent ? 'CLAUDE_AUTOCOMPACT_PCT_OVERRIDE' : CHOOSERS[breakdown?.autocompactSource ?? ''],
    isAutomatic: breakdown?.isAutoCompactEnabled ?? true,
    overhead: sum(fixed.map(({ tokens }) => tokens)),
  }
}

/** Has the client compact at this size. */
export async function setWindow($: EngineInterface, tokens: number, reserve = USUAL_RESERVE): Promise<void> {
  const { window, percent } = windowFor(tokens, reserve)
  await releaseWindow($)
  const marker: Marker = {
    window: { ours: `${window}`, theirs: await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW') },
    percent: { ours: percent?.toString(), theirs: await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE') },
  }
  await Promise.all([
    $.env.set('CARRYOVER_WINDOW', JSON.stringify(marker)),
    $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', marker.window.ours),
    $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', marker.percent.ours),
  ])
}

/** For each variable, our value and the one that it takes the place of. */
type Marker = Record<'window' | 'percent', { ours?: string; theirs?: string }>

/** Puts back what was there before. A value that someone has changed since is theirs, and stays. */
export async function releaseWindow($: EngineInterface): Promise<void> {
  const marker = await $.env.get('CARRYOVER_WINDOW')
  if (!marker) return
  const { window, percent }: Marker = JSON.parse(marker)
  if ((await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW')) === window.ours) {
    await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', window.theirs)
  }
  if ((await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE')) === percent.ours) {
    await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', percent.theirs)
  }
  await $.env.set('CARRYOVER_WINDOW', undefined)
}
