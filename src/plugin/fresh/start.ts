import type { EngineInterface } from 'claude-code'
import { alert, causeOf } from '../log.ts'
import { tell } from '../panel/tell.ts'
import { type State, sendErrand } from '../state.ts'
import { giveBackHeld, startHolding } from './held.ts'
import { sendForTransfer } from './pending.ts'
import { prepare } from './prepare.ts'
import { backOff } from './threshold.ts'

/** From inside a turn: saves the handoff and sends for the clear. False leaves the turn as it was. */
export async function startFresh($: EngineInterface, state: State, signal: AbortSignal): Promise<boolean> {
  startHolding(state)
  await tell($, { kind: 'step', mode: 'fresh-session', step: 'brief' })
  try {
    const prepared = await prepare($, state, { mode: 'fresh-session', signal })
    if (state.held?.typed.length === 0) state.unattended++
    await sendForTransfer($, state, prepared)
    return true
  } catch (error) {
    await tell($, { kind: 'stopped' })
    await giveBackHeld($, state)
    if (signal.aborted) return false
    await backOff($, state)
    await alert($, state, `No fresh session, so this one goes on and Claude Code will compact it: ${causeOf(error)}.`)
    return false
  }
}

/** `/handoff` in a terminal. */
export async function handOffOnRequest($: EngineInterface, state: State, focus: string): Promise<void> {
  const signal = startHolding(state)
  $.ui.status('Writing the handoff…')
  await tell($, { kind: 'step', mode: 'fresh-session', step: 'brief' })
  try {
    await sendForTransfer($, state, await prepare($, state, { mode: 'fresh-session', focus, signal }))
  } catch (error) {
    await tell($, { kind: 'stopped' })
    if (!signal.aborted) {
      await alert($, state, `The handoff could not be written, so /compact runs instead: ${causeOf(error)}.`)
      sendErrand(state, { kind: 'compact', args: focus })
    }
    await giveBackHeld($, state)
  } finally {
    $.ui.status(undefined)
  }
}
