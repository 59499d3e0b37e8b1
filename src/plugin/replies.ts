// Follows the size of the main conversation from one reply to the next.
import type { EngineInterface, SessionAppendInput } from 'claude-code'
import { writeAhead } from './brief/draft.ts'
import { expectsHandoff, noteSeededSize } from './fresh/threshold.ts'
import { causeOf, log } from './log.ts'
import { measuredSize } from './reading.ts'
import { isAutomatic, type State } from './state.ts'
import { noteMeasured } from './store/announce.ts'
import { forgetTrigger, triggerFor } from './window/trigger.ts'

async function observe(
  $: EngineInterface,
  state: State,
  model: string | undefined,
  hasTurnEnded: boolean,
): Promise<void> {
  const { conversation } = state
  // The client takes a reply's size into account a moment after it has stored the reply.
  await $.clock.sleep(1)
  const tokens = await measuredSize($)
  if (state.asked?.isForced) {
    state.asked = undefined
    await forgetTrigger($, state)
  }
  if (tokens === 0 || conversation !== state.conversation) return
  // A fallback, or plan mode under `opusplan`, changes the model in the middle of a turn.
  const hasModelChanged = model !== undefined && model !== (state.model ?? model)
  state.model = model ?? state.model
  if (isAutomatic(state) && (!state.trigger || hasModelChanged)) await triggerFor($, state, model)

  if (conversation.growth.at(-1) !== tokens) conversation.growth.push(tokens)
  conversation.atStart ??= tokens
  noteMeasured($, state, tokens)
  if (conversation.isSeeded) {
    conversation.isSeeded = false
    if (state.mode === 'fresh-session') await noteSeededSize($, state, tokens)
  }
  if (isAutomatic(state) && expectsHandoff(state)) await writeAhead($, state, tokens, hasTurnEnded)
}

/** Takes note of the latest reply, one after another. It never rejects, and the main thread need not wait for it. */
export function afterReply(
  $: EngineInterface,
  state: State,
  model: string | undefined,
  hasTurnEnded = false,
): Promise<void> {
  state.observed = state.observed
    .then(() => observe($, state, model, hasTurnEnded))
    .catch((error) => log($, state, `A reply was not measured: ${causeOf(error)}`))
  return state.observed
}

/** A row of a reply, once it is stored. Hooking the request itself would send every streamed token through the plugin. */
export async function onReplyRow(
  $: EngineInterface,
  state: State,
  { agentId, message, origin }: SessionAppendInput,
): Promise<void> {
  // A handoff's own tail is stored through the same door, under no real model's name.
  const isRebuilt = origin.kind === 'model' && origin.model === '<synthetic>'
  if (agentId || isRebuilt || !message.content.some(({ type }) => type === 'tool_use')) return
  const observed = afterReply($, state, origin.kind === 'model' ? origin.model : undefined)
  if (state.asked) await observed
}
