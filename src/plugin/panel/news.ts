import type { HandoffRecord } from '../../handoff/record.ts'

/** A handoff in place has only the first step. */
export type Step = 'brief' | 'clear' | 'new-session'

/** What the user is told about a handoff. */
export type News =
  | { kind: 'step'; mode: HandoffRecord['mode']; step: Step }
  /** `link` is a served page or a `file:` URL; `file` is the Markdown. */
  | { kind: 'done'; record: HandoffRecord; file: string; link: string }
  /** An error, a fallback, a pause: it waits to be dismissed, also when a `done` follows. */
  | { kind: 'attention'; text: string }
  /** The handoff under way ended without a `done`. */
  | { kind: 'stopped' }
