// The one way that a handoff is made: gather, brief, save, compose. Its callers differ only in how they deliver it.
import type { EngineInterface } from 'claude-code'
import type { Brief } from '../handoff/brief/brief.ts'
import { type Exchange, isReply, isRequest, keyOf, lastStepOf } from '../handoff/conversation/exchange.ts'
import { thinned } from '../handoff/conversation/sizes.ts'
import type { Handoff } from '../handoff/handoff.ts'
import { unnumbered } from '../handoff/ledger/tasks.ts'
import { type Delivery, messageOf } from '../handoff/message/message.ts'
import { accountBefore, SINCE_TOKENS, sinceBefore, sinceToEnd } from '../handoff/message/since.ts'
import { WORKING_TOKENS } from '../handoff/threshold.ts'
import { clip, tokensOf } from '../handoff/tokens.ts'
import type { Saved } from '../store/handoffs.ts'
import { takeDraft } from './draft/draft.ts'
import { type Attempt, isOf, type Written } from './draft/machine.ts'
import { type WriterName, writeNow } from './draft/writers.ts'
import type { Facts } from './facts/gather.ts'
import type { State } from './state.ts'
import { saveHandoff } from './store/keep.ts'

/** However tight the context, the message may take as much as a summary would. */
const LEAST_ROOM = 6000
const OLD_BRIEF_TOKENS = 5000
const GROWTH_POINTS = 100

/** How a handoff will reach its reader. */
export interface Form extends Pick<Delivery, 'isTailClipped' | 'isMidTurn' | 'isWaiting'> {
  mode: Handoff['mode']
  /** In place, how many of the last exchanges the client keeps, and their size. */
  tail?: { length: number; tokens: number }
}

export interface Made {
  saved: Saved
  message: string
  /** All that its writer could have quoted: the conversation, and what the client attached to it. */
  exchanges?: readonly Exchange[]
}

function roomFor({ threshold }: Facts, { tail }: Form): number {
  const { own, tokens, overhead } = threshold
  return Math.max(LEAST_ROOM, Math.max(own, tokens) - overhead - (tail?.tokens ?? 0) - WORKING_TOKENS)
}

const noteOf = (text: string): Exchange => ({ kind: 'user', text })

function sinceOf(facts: Facts, form: Form, brief: Brief): ReturnType<typeof sinceToEnd> {
  const { exchanges, attached } = facts.conversation
  const budget = Math.min(SINCE_TOKENS, roomFor(facts, form) / 2)
  if (form.tail) return sinceBefore(exchanges, brief, form.tail.length, budget)
  // With no reply since the last handoff, the last reply is the one that it carried, and may hold an open question.
  const carried = exchanges.some(isReply) ? [] : (facts.previous?.handoff.since ?? [])
  return sinceToEnd([...carried, ...exchanges, ...attached.map(noteOf)], brief, budget)
}

export interface BriefWanted {
  focus?: string
  /** The user asked for the handoff, so a draft must have seen all that they have typed. */
  isAsked: boolean
  /** In place of the option's. */
  writer?: WriterName
  signal?: AbortSignal
}

export function briefNow(
  $: EngineInterface,
  state: State,
  writer: WriterName,
  { conversation, previous, numbers }: Facts,
  { focus, signal }: BriefWanted,
): Promise<Attempt> {
  return writeNow($, state, writer, { conversation, previous: previous?.handoff, numbers, focus, signal })
}

/** The draft, if it is of this conversation and the message can tell all that has followed it. */
export function draftFor(
  $: EngineInterface,
  state: State,
  facts: Facts,
  form: Form,
  wanted: BriefWanted,
): Promise<Attempt | undefined> {
  const { exchanges } = facts.conversation
  const { focus, isAsked } = wanted
  const willDo = (written: Written): boolean =>
    written.brief.focus === focus &&
    isOf(written, exchanges) &&
    !(isAsked && exchanges.slice(written.length).some(isRequest)) &&
    facts.measured - written.brief.tokens <= 2 * SINCE_TOKENS &&
    sinceOf(facts, form, written.brief).cut === 0
  return takeDraft($, state, willDo, wanted)
}

/** A draft that will do; else the chosen writer, now; or Haiku, where there is nothing to fork. */
export async function obtainBrief(
  $: EngineInterface,
  state: State,
  facts: Facts,
  form: Form,
  wanted: BriefWanted,
): Promise<Attempt> {
  const drafted = await draftFor($, state, facts, form, wanted)
  if (drafted) return drafted
  const attempt = await briefNow($, state, wanted.writer ?? state.options.writer, facts, wanted)
  return 'isNothingToFork' in attempt ? briefNow($, state, 'haiku', facts, wanted) : attempt
}

/** With no brief, the previous one stands in, and as much of the conversation as fits is told. */
export function factsOnly({ conversation, previous, tokensBefore }: Facts): Brief {
  const text = clip(accountBefore(conversation.exchanges, previous?.handoff) ?? '', OLD_BRIEF_TOKENS)
  return { text, writer: 'facts', seenUpTo: 0, unseen: 0, tokens: tokensBefore.tokens }
}

/** The handoff's data, before it has an id. */
function dataOf(state: State, facts: Facts, form: Form, brief: Brief): Omit<Handoff, 'id'> {
  const { conversation, previous, source, ledger, setting, change, numbers, tokensBefore } = facts
  const { exchanges } = conversation
  const { since, tail, cut } = sinceOf(facts, form, brief)
  const isInPlace = form.mode === 'in-place'
  return {
    createdAt: new Date().toISOString(),
    previous: previous?.reference,
    source,
    mode: form.mode,
    brief: { ...brief, unseen: brief.unseen + cut },
    ledger: {
      ...ledger,
      carried: isInPlace ? lastStepOf(exchanges).map(keyOf) : [],
      // A clear empties the task list.
      tasks: isInPlace ? ledger.tasks : unnumbered(ledger.tasks),
    },
    since,
    tail,
    setting,
    change,
    numbers: { ...numbers, atBrief: brief.tokens },
    tokensBefore,
    tokensAfter: { tokens: 0, isEstimate: true },
    growth: thinned(state.context.growth, GROWTH_POINTS),
  }
}

/** The message, and the handoff with the size that it is expected to leave. */
function compose(facts: Facts, form: Form, saved: Saved): Made {
  const { handoff, reference, file } = saved
  const { conversation, instructions, threshold } = facts
  const message = messageOf(handoff, { ...form, reference, file, instructions, room: roomFor(facts, form) })
  const summary = handoff.brief.writer === 'built-in' ? handoff.brief.text : ''
  const tokens = Math.round(threshold.overhead + tokensOf(message + summary) + (form.tail?.tokens ?? 0))
  const exchanges = [...conversation.exchanges, ...conversation.reminders.map(noteOf)]
  return { saved: { ...saved, handoff: { ...handoff, tokensAfter: { tokens, isEstimate: true } } }, message, exchanges }
}

/** It rejects where the handoff cannot be saved. */
export async function makeHandoff(
  $: EngineInterface,
  state: State,
  facts: Facts,
  form: Form,
  brief: Brief,
): Promise<Made> {
  return compose(facts, form, await saveHandoff($, state, dataOf(state, facts, form, brief)))
}

/** The same without a file, for where none can or should be written. */
export const makeUnsaved = (state: State, facts: Facts, form: Form, brief: Brief): Made =>
  compose(facts, form, {
    handoff: { ...dataOf(state, facts, form, brief), id: 'handoff-0' },
    reference: 'unsaved/handoff-0',
  })
