// The events of prompts, turns and a conversation's end.

import type { EngineInterface, On, PromptSubmitInput, TurnCompleteInput, TurnStartInput } from 'claude-code'
import { typedIn } from '../../handoff/conversation/exchange.ts'
import { readUserText } from '../../handoff/conversation/user-text.ts'
import { waitsForPrompt } from '../../handoff/message/message.ts'
import { ignore } from '../../shared/problem.ts'
import { afterReply, filesWritten, resetContext } from '../context.ts'
import { noteTyped } from '../draft/draft.ts'
import { registerRecall } from '../recall.ts'
import { advanceRequest } from '../request/request.ts'
import { isAutomatic, isOn, type State } from '../state.ts'
import { pruneAtStart } from '../store/keep.ts'
import { followModel, forgetThreshold } from '../threshold.ts'
import { heldBy } from '../transfer/machine.ts'
import { advanceTransfer, holdPrompt, isFromUser, resumePending } from '../transfer/transfer.ts'
import { alert } from '../ui/log.ts'
import { noteOpened, showStatus, watchCache } from '../ui/status.ts'
import { logWaiting } from '../ui/tell.ts'

/** By then the session that was resumed has taken the place of the one that ended. */
const RESUMED_MS = 1000

/** Deletes what is past its time, and revives the page server for a conversation that has a link. */
export function prune($: EngineInterface, state: State): void {
  $.session.waitUntil(
    pruneAtStart($, state).then((problems) => Promise.all(problems.map((one) => alert($, state, one)))),
  )
}

/** Why the prompt must not enter now, if it must not. */
async function beforePrompt($: EngineInterface, state: State, e: PromptSubmitInput): Promise<string | undefined> {
  if (isFromUser(e)) {
    advanceTransfer(state, { is: 'typed' })
    noteTyped(state)
  }
  if (heldBy(state.transfer)) return holdPrompt($, state, e)
  if (e.turnId) return undefined
  if (isOn(state)) await registerRecall($)
  // The client reads its window before a turn's first hook, so a change of model is followed here.
  if (isAutomatic(state)) await followModel($, state)
  await advanceRequest($, state, { is: 'prompted' })
  return undefined
}

async function onTurnStart($: EngineInterface, state: State, { turnId, text, agentId }: TurnStartInput): Promise<void> {
  if (agentId) return
  state.turnId = turnId
  logWaiting($)
  if (state.draft.is === 'none' && !heldBy(state.transfer)) showStatus($)
  // A handoff that waits for the next task stays in the conversation, and its turn sends nothing.
  if (!heldBy(state.transfer) && !waitsForPrompt(text)) return
  // A prompt that was already in the queue starts a turn before the clear. It is for the new session.
  const typed = readUserText(text).map(typedIn).filter(Boolean)
  advanceTransfer(state, { is: 'held', more: { typed } })
  await $.turn.abort({ turnId }).catch(ignore)
}

async function onTurnComplete(
  $: EngineInterface,
  state: State,
  { agentId, isAborted, usage }: TurnCompleteInput,
): Promise<void> {
  if (agentId || !isOn(state)) return
  state.turnId = undefined
  await advanceRequest($, state, { is: 'replied' })
  if (!heldBy(state.transfer) && usage) await afterReply($, state, usage.model, true)
  await watchCache($, state)
  if (isAborted) await resumePending($, state)
}

async function onSessionEnd($: EngineInterface, state: State, reason: string): Promise<void> {
  if (!isOn(state)) return
  resetContext($, state)
  advanceTransfer(state, { is: 'left' })
  if (reason === 'clear') await resumePending($, state)
  if (reason === 'resume') $.clock.after(RESUMED_MS, () => prune($, state))
  if ((reason === 'clear' || reason === 'resume') && !heldBy(state.transfer)) noteOpened($, state)
  if (reason === 'unload') await forgetThreshold($)
  if (reason !== 'clear' && reason !== 'resume') await filesWritten()
}

export function hookTurns(on: On, state: State): void {
  on('prompt.submit', ($, e, next) => beforePrompt($, state, e).then((drop) => (drop ? { drop } : next(e))))
  on('turn.start', ($, e, next) => onTurnStart($, state, e).then(() => next(e)))
  on('turn.complete', ($, e, next) => onTurnComplete($, state, e).then(() => next(e)))
  on('session.end', ($, e, next) => onSessionEnd($, state, e.reason).then(() => next(e)))
}
