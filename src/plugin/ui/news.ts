// What the user is told about a handoff, and the words for it.
import type { RenderSurface } from 'claude-code'
import type { Handoff } from '../../handoff/handoff.ts'
import { sizesInWords } from '../../viewer/sizes.ts'

/** A handoff in place has only the first step. */
type Step = 'brief' | 'clear' | 'new-session'

export type Summary = Pick<Handoff, 'id' | 'tokensBefore' | 'tokensAfter'> & { brief: Pick<Handoff['brief'], 'writer'> }

export type News =
  | { kind: 'step'; mode: 'in-place' | 'fresh-session'; step: Step }
  /** `link` is a served page or a `file:` URL; `file` is the Markdown. A handoff that is not stored has neither. */
  | { kind: 'done'; outcome: Summary; file?: string; link?: string }
  /** An error, a fallback, a pause: it waits to be dismissed, also when a `done` follows. */
  | { kind: 'attention'; text: string }
  /** The handoff under way ended without a `done`. */
  | { kind: 'stopped' }

export type Progress = Extract<News, { kind: 'step' | 'done' }>

/** What the panel shows. It is the module's and not the conversation's, so it lasts through a clear. */
export const panel: { progress?: Progress; notices: string[] } = { notices: [] }

export const STEP_NAMES: Record<Step, string> = {
  brief: 'Write the brief',
  clear: 'Clear the conversation',
  'new-session': 'Start the new session',
}

export const STEPS_OF: Record<'in-place' | 'fresh-session', Step[]> = {
  'in-place': ['brief'],
  'fresh-session': ['brief', 'clear', 'new-session'],
}

export const drawsPanel = (surface: RenderSurface): boolean => surface === 'terminal' || surface === 'desktop'

export const outcomeOf = (outcome: Summary): string =>
  `${outcome.brief.writer === 'built-in' ? 'Compacted by Claude Code, with the ledger' : 'Handed off'}: ${sizesInWords(outcome)}`
