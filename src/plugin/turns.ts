import type { EngineInterface, PromptSubmitInput, TurnCompleteInput, TurnStartInput } from 'claude-code'
import { readUserText } from '../handoff/conversation/user-text.ts'
import { discardDraft } from './brief/draft.ts'
import { holdPrompt, isFromUser } from './fresh/held.ts'
import { resumePending } from './fresh/pending.ts'
import { pauseNotice } from './fresh/threshold.ts'
import { tendHandoffs } from './pages/tend.ts'
import { afterReply } from './replies.ts'
import { isAutomatic, newConversation, type State } from './state.ts'
import { forgetTrigger, triggerAtOnce, triggerFor } from './window/trigger.ts'

/** By then the session that was resumed has taken the place of the one that ended. */
const RESUMED_MS = 1000

/** Why the prompt must not enter now, if it must not. */
export async function beforePrompt(
  $: EngineInterface,
  state: State,
  e: PromptSubmitInput,
): Promise<string | undefined> {
  if (isFromUser(e)) {
    state.unattended = 0
    state.noticed.delete(pauseNotice(state))
  }
  if (state.held) return holdPrompt(state.held, e)
  if (e.turnId) return undefined
  // The client reads its window before a turn's first hook, so a change of model is followed here.
  if (isAutomatic(state)) await triggerFor($, state)
  // This prompt was queued ahead of the compaction that `/handoff` sent for, but the user asked for the handoff first.
  if (state.asked) {
    state.asked.isForced = true
    await triggerAtOnce($)
  }
  return undefined
}

export async function onTurnStart(
  $: EngineInterface,
  state: State,
  { turnId, text, agentId }: TurnStartInput,
): Promise<void> {
  if (agentId) return
  state.turnId = turnId
  if (!state.held) return
  // A prompt that was already in the queue starts a turn before the clear. It is for the new session.
  state.held.typed.push(...readUserText(text).flatMap((turn) => (turn.kind === 'user' && turn.typed) || []))
  await $.turn.abort({ turnId }).catch(() => {})
}

export async function onTurnComplete(
  $: EngineInterface,
  state: State,
  { agentId, isAborted, usage }: TurnCompleteInput,
): Promise<void> {
  if (agentId || state.mode === 'off') return
  state.turnId = undefined
  if (!state.held && (usage || state.asked)) await afterReply($, state, usage?.model, true)
  if (isAborted) await resumePending($, state)
}

export async function onSessionEnd($: EngineInterface, state: State, reason: string): Promise<void> {
  if (state.mode === 'off' || state.mode === 'probe') return
  discardDraft($, state, `the conversation ended (${reason})`)
  state.conversation = newConversation()
  if (reason === 'clear') await resumePending($, state)
  if (reason === 'resume') $.clock.after(RESUMED_MS, () => tendHandoffs($, state.options, state.configFolder))
  if (reason === 'unload') await forgetTrigger($, state)
}
