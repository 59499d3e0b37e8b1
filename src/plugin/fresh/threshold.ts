import type { EngineInterface } from 'claude-code'
import { tokensOfUserRows } from '../../handoff/sizes.ts'
import { figure } from '../../handoff/tokens.ts'
import { alert, alertOnce, causeOf, log } from '../log.ts'
import { tell } from '../panel/tell.ts'
import { measuredSize, newestRows } from '../reading.ts'
import type { State } from '../state.ts'
import { readyFolder } from '../store/folder.ts'
import { giveBackHeld } from './held.ts'
import { sendForTransfer } from './pending.ts'
import { prepare } from './prepare.ts'

/** A fresh session grows this much before it hands off again, and a failed handoff waits as long. */
const LEAST_GROWTH = 40_000

const isPaused = ({ unattended, options }: State): boolean => unattended >= options.maxConsecutiveHandoffs

function isPast({ trigger, conversation }: State, tokens: number): boolean {
  return Boolean(trigger?.isAutomatic && tokens >= Math.max(trigger.tokens, conversation.floor))
}

/** Whether a draft now could be used. */
export const expectsHandoff = (state: State): boolean => state.mode === 'in-place' || !isPaused(state)

/** Sets how far a session that has just been seeded must grow, from its first measured size. */
export async function noteSeededSize($: EngineInterface, state: State, tokens: number): Promise<void> {
  const { conversation, trigger } = state
  conversation.floor = tokens + LEAST_GROWTH
  if (!trigger || trigger.tokens >= conversation.floor || state.noticed.has('tight')) return
  state.noticed.add('tight')
  const start = `a fresh session starts at ${figure(tokens)} tokens and must grow ${figure(LEAST_GROWTH)}`
  await alert(
    $,
    state,
    `The threshold of ${figure(trigger.tokens)} tokens (${trigger.source}) is too low: ${start}. Raise it to ${figure(conversation.floor)} or more.`,
  )
}

/** Whether the loop guards allow a fresh session at this size. */
export async function mayStartFresh($: EngineInterface, state: State, tokens?: number): Promise<boolean> {
  if ((tokens ?? (await measuredSize($))) < state.conversation.floor) return false
  if (!isPaused(state)) return true
  await alertOnce($, state, pauseNotice(state))
  return false
}

export const pauseNotice = ({ options }: State): string =>
  `Handoffs are paused after ${options.maxConsecutiveHandoffs} in a row with no word from you. Type anything to resume them.`

/** Whether the request that is about to go out would pass the threshold, with the results that nothing has measured. */
export async function isFreshDue($: EngineInterface, state: State): Promise<boolean> {
  const { conversation } = state
  const { countedUpTo: after } = conversation
  const [known, added] = await Promise.all([measuredSize($), after ? $.session.messages({ after }) : undefined])
  const rows = added && !('deny' in added) ? added : await newestRows($, 1)
  conversation.countedUpTo = rows.at(-1)?.uuid ?? after
  // Before the first reply there is nothing to hand off, however long the prompt.
  if (known === 0) return false
  const tokens = known + tokensOfUserRows(rows)
  return conversation.hasRefusedCall || (isPast(state, tokens) && (await mayStartFresh($, state, tokens)))
}

/** Whether to refuse a call of the main thread. It is refused only where the handoff that must follow can be saved. */
export async function refusesCall($: EngineInterface, state: State): Promise<boolean> {
  const { conversation } = state
  if (conversation.hasRefusedCall) return true
  if (conversation.isSeeded || isPaused(state) || !isPast(state, await measuredSize($))) return false
  conversation.hasRefusedCall = await readyFolder($, state).then(Boolean, () => false)
  if (conversation.hasRefusedCall) log($, state, 'Refusing tool calls: the context is past the threshold.')
  return conversation.hasRefusedCall
}

/** From inside a turn: saves the handoff, ends the turn and sends for the clear. False leaves the turn as it was. */
export async function startFresh($: EngineInterface, state: State, signal: AbortSignal): Promise<boolean> {
  state.held = { typed: [], news: [] }
  await tell($, { kind: 'step', mode: 'fresh-session', step: 'brief' })
  try {
    const prepared = await prepare($, state, { mode: 'fresh-session', signal })
    if (state.held.typed.length === 0) state.unattended++
    await sendForTransfer($, state, prepared)
    return true
  } catch (error) {
    await tell($, { kind: 'stopped' })
    await giveBackHeld($, state)
    if (signal.aborted) return false
    Object.assign(state.conversation, { floor: (await measuredSize($)) + LEAST_GROWTH, hasRefusedCall: false })
    await alert($, state, `No fresh session, so this one goes on and Claude Code will compact it: ${causeOf(error)}.`)
    return false
  }
}
