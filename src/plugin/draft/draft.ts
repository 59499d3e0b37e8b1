// Owns the draft: starts it, stores it, and gives it to a handoff.
import type { EngineInterface } from 'claude-code'
import { conversationNow, sourceNow } from '../client/conversation.ts'
import { waitFor } from '../client/waiting.ts'
import { previousHandoff } from '../facts/ledger.ts'
import type { State } from '../state.ts'
import { loadNote, saveNote } from '../store/keep.ts'
import { isCompactionOn, numbersOf } from '../threshold.ts'
import { causeOf, log } from '../ui/log.ts'
import {
  type Attempt,
  type DraftEvent,
  draftAfter,
  isDue,
  isNear,
  isWorthAwaiting,
  type Position,
  type Writing,
  type Written,
  writtenOf,
} from './machine.ts'
import { write } from './writers.ts'

/** A headless run may be about to exit when its turn ends. One that is still there after this will go on. */
const LINGER_MS = 2000
/** How long a handoff waits for a draft under way. In the background a draft takes as long as it needs. */
const PATIENCE_MS = 300_000

interface StoredDraft {
  written: Written
  count: number
}

/** What the PreCompact hooks said at the last automatic compaction. Most say the same each time, so drafts follow it. */
let steering: string | undefined

export function expectSteering(focus: string | undefined): void {
  steering = focus
}

function advance(state: State, event: DraftEvent): void {
  state.draft = draftAfter(state.draft, event)
}

export const noteTyped = (state: State): void => advance(state, { is: 'typed' })

/** Stops the writer and forgets the draft. The stored one stays, for a resume of its conversation. */
export function forgetDraft(state: State): void {
  if (state.draft.is === 'writing') state.draft.writing.stop()
  advance(state, { is: 'dropped' })
}

async function findStored($: EngineInterface, state: State): Promise<void> {
  if (state.draft.is !== 'none') return
  const stored = await loadNote<StoredDraft>($, state, 'draft', await $.session.id())
  if (typeof stored?.written?.brief?.text === 'string') advance(state, { is: 'found', ...stored })
}

export async function finishedDraft($: EngineInterface, state: State): Promise<Written | undefined> {
  await findStored($, state)
  return writtenOf(state.draft)
}

async function writeDraft(
  $: EngineInterface,
  state: State,
  tokens: number,
  isMidTurn: boolean,
  signal: AbortSignal,
): Promise<Attempt> {
  // No draft is paid for that could not be used.
  signal.throwIfAborted()
  if (!(await isCompactionOn($))) return { failure: 'automatic compaction is off' }
  log($, state, `Draft started at ${tokens} tokens.`)
  const [conversation, source, numbers] = await Promise.all([
    conversationNow($),
    sourceNow($),
    numbersOf($, state, tokens),
  ])
  const previous = (await previousHandoff($, state, conversation.exchanges))?.handoff
  const request = { conversation, previous, numbers, focus: steering, isMidTurn, signal }
  const attempt = await write($, state, state.options.writer, request)
  if ('failure' in attempt || signal.aborted) return attempt
  if (attempt.brief.writer === 'fork') attempt.brief.writer = 'draft'
  const count = state.draft.is === 'none' ? 1 : state.draft.tally.count
  $.session.waitUntil(saveNote($, state, 'draft', source, { written: attempt, count } satisfies StoredDraft))
  return attempt
}

/** Takes note of a reply, and starts a draft if one is due. `onEnd` is called when that has ended. */
export async function writeAhead(
  $: EngineInterface,
  state: State,
  position: Position,
  onEnd: () => void,
): Promise<void> {
  advance(state, { is: 'stepped' })
  if (!state.options.writeAhead || !isNear(position)) return
  await findStored($, state)
  if (!isDue(state.draft, position)) return
  const { tokens, hasTurnEnded } = position
  const stop = new AbortController()
  const { promise: begun, resolve: begin } = Promise.withResolvers<boolean>()
  const writing: Writing = {
    focus: steering,
    hurry: () => begin(false),
    stop: () => stop.abort(),
    attempt: begun
      .then((isMidTurn) => writeDraft($, state, tokens, isMidTurn, stop.signal))
      .catch((error) => ({ failure: causeOf(error) }))
      .then((attempt) => {
        advance(state, { is: 'ended', writing, attempt })
        onEnd()
        return attempt
      }),
  }
  advance(state, { is: 'begun', tokens, writing })
  $.clock.after(hasTurnEnded && !state.isInteractive ? LINGER_MS : 0, () => begin(state.turnId !== undefined))
}

/**
 * The newest finished draft that will do, or else the one under way. Where that one hangs, a failure is given, since
 * its writer is not waited for a second time.
 */
export async function takeDraft(
  $: EngineInterface,
  state: State,
  willDo: (written: Written) => boolean,
  wanted: { focus?: string; isAsked: boolean; signal?: AbortSignal },
): Promise<Attempt | undefined> {
  const written = await finishedDraft($, state)
  const { draft } = state
  if (written && willDo(written)) return written
  if (draft.is !== 'writing' || !isWorthAwaiting(draft, wanted)) return undefined
  draft.writing.hurry()
  const attempt = await waitFor($, draft.writing.attempt, PATIENCE_MS, wanted.signal)
  if (!attempt) return { failure: `it gave no answer in ${PATIENCE_MS / 1000} s` }
  return 'brief' in attempt && willDo(attempt) ? attempt : undefined
}
