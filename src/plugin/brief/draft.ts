import type { EngineInterface } from 'claude-code'
import { causeOf, log } from '../log.ts'
import { conversationNow, newestRows, numbersOf } from '../reading.ts'
import { type Attempt, type Draft, limitOf, type State, type Trigger } from '../state.ts'
import { readyFolder } from '../store/folder.ts'
import { readContext } from '../window/trigger.ts'
import { write } from './writers.ts'

/** How far before the threshold the brief is written. */
const AHEAD_TOKENS = 20_000
/** A headless run may be about to exit when its turn ends. One that is still there after this will go on. */
const LINGER_MS = 2000

export function discardDraft($: EngineInterface, state: State, why: string): void {
  const { draft } = state.conversation
  if (!draft) return
  state.conversation.draft = undefined
  draft.stop.abort()
  log($, state, `Draft discarded: ${why}.`)
}

/** The draft, unless a rewind has taken away what it describes, or the threshold has moved far beyond it. */
export async function currentDraft($: EngineInterface, state: State): Promise<Draft | undefined> {
  const { anchor, tokens = Number.POSITIVE_INFINITY } = state.conversation.draft ?? {}
  if (limitOf(state) - tokens > AHEAD_TOKENS) discardDraft($, state, 'the threshold was raised')
  if (anchor && 'deny' in (await $.session.messages({ after: anchor })))
    discardDraft($, state, 'the conversation was rewound')
  return state.conversation.draft
}

async function writeDraft($: EngineInterface, state: State, trigger: Trigger, draft: Draft): Promise<Attempt> {
  const { tokens } = draft
  // No draft is paid for that could not be used.
  draft.stop.signal.throwIfAborted()
  const { isAutomatic, overhead } = await readContext($)
  trigger.overhead = overhead
  if (!isAutomatic) return { failure: 'automatic compaction is off' }
  await readyFolder($, state)
  log($, state, `Draft started at ${tokens} tokens.`)
  for (let tries = 1; ; tries++) {
    const conversation = await conversationNow($)
    const isMidTurn = state.turnId !== undefined && !draft.isAwaited
    draft.anchor = (await newestRows($, 1)).at(-1)?.uuid
    const job = { conversation, numbers: numbersOf(state, trigger, tokens), isMidTurn, signal: draft.stop.signal }
    const attempt = await write($, state, state.options.writer, job)
    if ('brief' in attempt)
      return { brief: { ...attempt.brief, writer: attempt.brief.writer === 'fork' ? 'draft' : 'haiku' } }
    if (!attempt.isInterrupted || draft.stop.signal.aborted || tries === 2) return attempt
  }
}

/** Starts the one draft of this context, once a reply has brought it near the threshold. */
export async function writeAhead(
  $: EngineInterface,
  state: State,
  tokens: number,
  hasTurnEnded: boolean,
): Promise<void> {
  const { trigger, options, conversation } = state
  if (!trigger?.isAutomatic || !options.writeAhead) return
  const left = limitOf(state) - tokens
  // Past the threshold in the middle of a turn, the handoff itself is next, and its fork will have seen more.
  if (left > AHEAD_TOKENS || (left <= 0 && !hasTurnEnded) || (await currentDraft($, state))) return
  const { promise: begun, resolve: begin } = Promise.withResolvers<void>()
  const draft: Draft = {
    begin,
    tokens,
    stop: new AbortController(),
    attempt: begun.then(() => writeDraft($, state, trigger, draft)).catch((error) => ({ failure: causeOf(error) })),
  }
  conversation.draft = draft
  $.clock.after(hasTurnEnded && !state.isInteractive ? LINGER_MS : 0, begin)
}
