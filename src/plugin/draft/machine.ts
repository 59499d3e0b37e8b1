// The brief that is written ahead, as a state machine. It is pure: draft.ts does the work.
import type { ModelUsage } from 'claude-code'
import type { Brief } from '../../handoff/brief/brief.ts'
import { type Exchange, keyOf } from '../../handoff/conversation/exchange.ts'
import { SINCE_TOKENS } from '../../handoff/message/since.ts'
import { fingerprint } from '../../handoff/ref.ts'

/** How far before the threshold the first draft starts. */
const AHEAD_TOKENS = 20_000
const MOST_DRAFTS = 3
/** More steps than this would not fit in the message, however small each is. */
const MOST_STEPS = 40

/** A brief, and what it is the brief of. A finished draft is stored in this shape. */
export interface Written {
  brief: Brief
  /** How many exchanges the conversation had, and their fingerprint. */
  length: number
  print: string
  usage?: ModelUsage
}

export type Attempt = Written | { failure: string; isNothingToFork?: true }

/** A writer at work. */
export interface Writing {
  attempt: Promise<Attempt>
  focus?: string
  /** Starts it, if its timer has not yet. */
  hurry: () => void
  stop: () => void
}

/** How many drafts this context has had, and what has happened since the latest began. */
interface Tally {
  count: number
  tokens: number
  steps: number
  hasTyped: boolean
}

export type Draft =
  | { is: 'none' }
  | { is: 'writing'; tally: Tally; writing: Writing; written?: Written }
  | { is: 'ready'; tally: Tally; written: Written }
  | { is: 'failed'; tally: Tally }

export type DraftEvent =
  | { is: 'begun'; tokens: number; writing: Writing }
  | { is: 'ended'; writing: Writing; attempt: Attempt }
  /** An earlier process wrote it. */
  | { is: 'found'; written: Written; count: number }
  | { is: 'stepped' | 'typed' | 'dropped' }

export const NO_DRAFT: Draft = { is: 'none' }

/** The newest draft that is finished. */
export const writtenOf = (draft: Draft): Written | undefined => ('written' in draft ? draft.written : undefined)

export function draftAfter(draft: Draft, event: DraftEvent): Draft {
  if (event.is === 'dropped') return NO_DRAFT
  if (event.is === 'begun') {
    const count = draft.is === 'none' ? 1 : draft.tally.count + 1
    const tally = { count, tokens: event.tokens, steps: 0, hasTyped: false }
    return { is: 'writing', tally, writing: event.writing, written: writtenOf(draft) }
  }
  if (event.is === 'found') {
    const { written, count } = event
    // A conversation is resumed with a prompt.
    const tally = { count, tokens: written.brief.tokens, steps: 0, hasTyped: true }
    return draft.is === 'none' ? { is: 'ready', tally, written } : draft
  }
  if (draft.is === 'none') return draft
  const { tally } = draft
  if (event.is === 'ended') {
    if (draft.is !== 'writing' || draft.writing !== event.writing) return draft
    const written = 'brief' in event.attempt ? event.attempt : draft.written
    return written ? { is: 'ready', tally, written } : { is: 'failed', tally }
  }
  return { ...draft, tally: event.is === 'typed' ? { ...tally, hasTyped: true } : { ...tally, steps: tally.steps + 1 } }
}

export interface Position {
  tokens: number
  threshold: number
  hasTurnEnded: boolean
}

/** Past the threshold in the middle of a turn, the handoff itself is next, and its own fork will have seen more. */
export const isNear = ({ tokens, threshold, hasTurnEnded }: Position): boolean =>
  threshold - tokens <= AHEAD_TOKENS && (tokens < threshold || hasTurnEnded)

/** Whether to start a draft after this reply. */
export function isDue(draft: Draft, position: Position): boolean {
  if (draft.is === 'writing' || !isNear(position)) return false
  if (draft.is === 'none') return true
  const { count, tokens, steps, hasTyped } = draft.tally
  return count < MOST_DRAFTS && (hasTyped || steps > MOST_STEPS || position.tokens - tokens > SINCE_TOKENS)
}

/** A draft is waited for only if it follows the same focus and, where the user asks, has seen all that they typed. */
export const isWorthAwaiting = (draft: Draft, { focus, isAsked }: { focus?: string; isAsked: boolean }): boolean =>
  draft.is === 'writing' && draft.writing.focus === focus && !(isAsked && draft.tally.hasTyped)

export const printOf = (exchanges: readonly Exchange[]): string => fingerprint(exchanges.map(keyOf).join())

/** Whether the conversation still begins with what the draft describes. After a rewind or a compaction it does not. */
export const isOf = ({ length, print }: Written, exchanges: readonly Exchange[]): boolean =>
  printOf(exchanges.slice(0, length)) === print
