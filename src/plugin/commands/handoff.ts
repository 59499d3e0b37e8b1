// `/handoff`, `/handoff-save` and `/handoff-preview`: one handoff of this conversation, delivered three ways.
import type { CommandRunResult, EngineInterface } from 'claude-code'
import { type Conversation, hasBegun } from '../../handoff/conversation/read.ts'
import { figure, tokensOf } from '../../handoff/tokens.ts'
import { printable } from '../../shared/text.ts'
import { conversationNow, sourceNow } from '../client/conversation.ts'
import { defer } from '../client/deferred.ts'
import { finishedDraft } from '../draft/draft.ts'
import { isOf } from '../draft/machine.ts'
import { gather } from '../facts/gather.ts'
import { factsOnly, makeUnsaved } from '../pipeline.ts'
import { requestHandoff } from '../request/request.ts'
import { saveOnRequest } from '../save.ts'
import type { State } from '../state.ts'
import { startOnRequest } from '../transfer/transfer.ts'
import { log } from '../ui/log.ts'
import { showPane } from '../ui/pane.ts'

async function begun($: EngineInterface): Promise<Conversation> {
  const conversation = await conversationNow($)
  if (hasBegun(conversation)) return conversation
  throw new Error('There is nothing to hand off yet.')
}

export async function handOff($: EngineInterface, state: State, focus: string): Promise<CommandRunResult> {
  await begun($)
  log($, state, '/handoff was run.')
  if (!state.isInteractive) return requestHandoff($, state, focus)
  defer(() => startOnRequest($, state, focus))
  return {}
}

export async function save(
  $: EngineInterface,
  state: State,
  focus: string,
  signal: AbortSignal,
): Promise<CommandRunResult> {
  await begun($)
  if (!(await sourceNow($)).transcript) throw new Error('Not saved: session persistence is off.')
  const { id, shareable } = await saveOnRequest($, state, 'saved', focus, signal)
  const share = shareable ? `\nTo share, without your prompts: ${shareable}` : ''
  return { text: `Saved. Start from it with /handoff-resume ${id}${share}`, isTextDisplayOnly: true }
}

export async function preview($: EngineInterface, state: State): Promise<CommandRunResult> {
  const [facts, draft] = await Promise.all([gather($, state, begun($)), finishedDraft($, state)])
  const { exchanges } = facts.conversation
  const brief =
    draft && isOf(draft, exchanges)
      ? draft.brief
      : {
          ...factsOnly(facts),
          text: '(Not written yet, nor counted.)',
          writer: 'fork' as const,
          seenUpTo: exchanges.length,
        }
  const message = printable(makeUnsaved(state, facts, { mode: 'fresh-session' }, brief).message)
  const size = `A handoff now would carry about ${figure(tokensOf(message))} tokens, in place of ${figure(facts.tokensBefore.tokens)}.`
  if (!state.isInteractive) return { text: `${size}\n\n${message}`, isTextDisplayOnly: true }
  await showPane($, size, message)
  return {}
}
