import type {
  EngineInterface,
  PromptSubmitInput,
  TurnCompleteInput,
  TurnStartInput,
  TurnStepInput,
  TurnStepResult,
} from 'claude-code'
import { readUserText } from '../handoff/user-text.ts'
import { discardDraft, writeAhead } from './brief/draft.ts'
import { holdPrompt, isFromUser } from './fresh/held.ts'
import { resumePending } from './fresh/pending.ts'
import { expectsHandoff, isFreshDue, noteSeededSize, pauseNotice, startFresh } from './fresh/threshold.ts'
import { isAutomatic, newConversation, type State } from './state.ts'
import { noteMeasured } from './store/announce.ts'
import { forgetTrigger, triggerAtOnce, triggerFor } from './window/trigger.ts'

/** Why the prompt must not enter now, if it must not. */
export async function beforePrompt(
  $: EngineInterface,
  state: State,
  e: PromptSubmitInput,
): Promise<string | undefined> {
  if (isFromUser(e)) {
    state.unattended = 0
    state.noticed.delete(pauseNotice(state))
    if (state.held) return holdPrompt(state.held, e)
  }
  // The client reads its window before a turn's first hook, so a change of model is followed here.
  if (isAutomatic(state) && !e.turnId) await triggerFor($, state)
  // This prompt was queued ahead of the compaction that `/handoff` sent for, but the user asked for the handoff first.
  if (state.asked && !e.turnId) {
    state.asked.isForced = true
    await triggerAtOnce($)
  }
  return undefined
}

export function onTurnStart(state: State, { turnId, text, agentId }: TurnStartInput): void {
  if (agentId) return
  state.turnId = turnId
  // A prompt that was waiting in the queue starts a turn between the abort and the clear.
  state.held?.push(...readUserText(text).flatMap((turn) => (turn.kind === 'user' && turn.typed) || []))
}

/** Whether the request may go out. It may not once a fresh session is on its way. */
export async function beforeStep(
  $: EngineInterface,
  state: State,
  e: TurnStepInput,
  signal: AbortSignal,
): Promise<boolean> {
  if (e.agentId) return true
  if (state.asked?.isForced) {
    state.asked = undefined
    await forgetTrigger($, state)
  }
  if (!state.held && isAutomatic(state)) {
    const hasModelChanged = state.model !== undefined && state.model !== e.model
    state.model = e.model
    if (!state.trigger || hasModelChanged) await triggerFor($, state, e.model)
    if (state.mode === 'fresh-session' && (await isFreshDue($, state))) await startFresh($, state, signal)
  }
  if (!state.held) return true
  await $.turn.abort({ turnId: e.turnId }).catch(() => {})
  return false
}

export async function afterStep(
  $: EngineInterface,
  state: State,
  e: TurnStepInput,
  { usage, toolUses }: TurnStepResult,
): Promise<void> {
  if (!usage) return
  const tokens = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
  if (e.agentId) return void state.subagents.set(e.agentId, { model: e.model, tokens: tokens + usage.output_tokens })
  const { conversation } = state
  conversation.growth.push(tokens)
  conversation.atStart ??= tokens
  noteMeasured($, state, tokens)
  if (conversation.isSeeded) {
    conversation.isSeeded = false
    if (state.mode === 'fresh-session') await noteSeededSize($, state, tokens)
  }
  if (isAutomatic(state) && expectsHandoff(state))
    await writeAhead($, state, tokens + usage.output_tokens, toolUses.length === 0)
}

export async function onTurnComplete(
  $: EngineInterface,
  state: State,
  { agentId, isAborted }: TurnCompleteInput,
): Promise<void> {
  if (agentId) return void state.subagents.delete(agentId)
  state.turnId = undefined
  if (isAborted) await resumePending($, state)
}

export async function onSessionEnd($: EngineInterface, state: State, reason: string): Promise<void> {
  discardDraft($, state, `the conversation ended (${reason})`)
  state.conversation = newConversation()
  if (reason === 'clear') await resumePending($, state)
  if (reason === 'unload') await forgetTrigger($, state)
}
