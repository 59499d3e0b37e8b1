import type { EngineInterface } from 'claude-code'
import { paragraphs } from '../../handoff/markdown.ts'
import { alert, causeOf } from '../log.ts'
import { tell } from '../panel/tell.ts'
import { newestRows } from '../reading.ts'
import { newConversation, type State } from '../state.ts'
import { announce } from '../store/announce.ts'
import { giveBackHeld, releaseHeld, runHeld } from './held.ts'
import { dropPending } from './pending.ts'
import type { Prepared } from './prepare.ts'
import { backOff } from './threshold.ts'

async function clear($: EngineInterface, state: State, before: string): Promise<void> {
  // An earlier copy of the plugin may have cleared it already. Any other conversation is the user's to keep.
  if ((await $.session.id()) !== before) {
    if ((await newestRows($, 50)).some(({ role }) => role === 'assistant'))
      throw new Error('another one was opened meanwhile')
    return
  }
  const cleared = $.command.run({ command: 'clear' })
  // It waits for the turn's end. That turn may have ended by itself by now.
  if (state.turnId) await $.turn.abort({ turnId: state.turnId }).catch(() => {})
  await cleared
  if ((await $.session.id()) === before) throw new Error('/clear did not start a new session')
}

/** Clears the conversation and seeds the new one with a handoff that is already on disk. */
export async function transfer(
  $: EngineInterface,
  state: State,
  { message, saved, tools, hasGoal, session }: Prepared,
): Promise<void> {
  const file = saved.changeFile ?? saved.file
  try {
    await tell($, { kind: 'step', mode: 'fresh-session', step: 'clear' })
    await clear($, state, session)
  } catch (error) {
    // A copy of the plugin that has been replaced gets no further than this, and leaves the rest to the next.
    await dropPending($)
    await tell($, { kind: 'stopped' })
    await giveBackHeld($, state)
    await backOff($, state)
    await alert(
      $,
      state,
      `The conversation was not cleared (${causeOf(error)}). It is unchanged: type to go on. The handoff is at ${file}`,
    )
    return
  }

  if (state.leaving?.signal.aborted) {
    await dropPending($)
    await tell($, { kind: 'stopped' })
    return giveBackHeld($, state)
  }
  await tell($, { kind: 'step', mode: 'fresh-session', step: 'new-session' })
  state.conversation = { ...newConversation(), isSeeded: true }
  announce($, state, saved, tools)
  await dropPending($)
  const { typed, commands } = await releaseHeld($, state)
  try {
    const { drop } = await $.prompt.submit({ text: paragraphs(message, ...typed), asUser: true })
    if (drop !== undefined) throw new Error(drop)
    runHeld(state, commands)
    $.ui.log(`Handed off to a new session. The handoff is at ${file}`)
    if (hasGoal)
      await alert($, state, 'The new session knows your goal, but a clear ends /goal: set it again to have it checked.')
  } catch (error) {
    await $.prompt.fill({ text: paragraphs(`Read ${saved.file} and go on from there.`, ...typed) }).catch(() => {})
    await alert(
      $,
      state,
      `The new session did not get the handoff (${causeOf(error)}). Ask Claude to read ${saved.file}, or go back with /resume.`,
    )
  }
}
