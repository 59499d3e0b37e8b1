import type { EngineInterface } from 'claude-code'
import { tokensOfUserRows } from '../../handoff/conversation/sizes.ts'
import { figure } from '../../handoff/tokens.ts'
import { alert, alertOnce, log } from '../log.ts'
import { measuredSize, newestRows } from '../reading.ts'
import { limitOf, type State } from '../state.ts'
import { readyFolder } from '../store/folder.ts'

/** A fresh session grows this much before it hands off again, and a failed handoff waits as long. */
const LEAST_GROWTH = 40_000

const isPaused = ({ unattended, options }: State): boolean => unattended >= options.maxConsecutiveHandoffs

function isPast(state: State, tokens: number): boolean {
  return Boolean(state.trigger?.isAutomatic && tokens >= limitOf(state))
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

/** After a fresh session could not be started, the work goes on for a while before the next try. */
export async function backOff($: EngineInterface, state: State): Promise<void> {
  Object.assign(state.conversation, { floor: (await measuredSize($)) + LEAST_GROWTH, hasRefusedCall: false })
}
