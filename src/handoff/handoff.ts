import type { Brief, Numbers } from './brief/brief.ts'
import type { Exchange } from './conversation/exchange.ts'
import type { Setting } from './ledger/facts-text.ts'
import type { Ledger } from './ledger/ledger.ts'
import type { SpecChange } from './ledger/spec-change.ts'

export interface Size {
  tokens: number
  isEstimate: boolean
}

/** One handoff, exact and whole. The message, the files, the page and the listing are all drawn from this. */
export interface Handoff {
  /** `handoff-20270102T093000Z`, with `-2`, `-3` and so on after it when that second is taken. */
  id: string
  createdAt: string
  /** The reference of the handoff that it continues. Two can continue the same one, so a run is a tree. */
  previous?: string
  /** The conversation that it is a handoff of: the session's id, its transcript if one is kept, and its newest row. */
  source: { session: string; transcript?: string; row?: string }
  /** How it was delivered. A `saved` one left its conversation as it was. */
  mode: 'in-place' | 'fresh-session' | 'saved'
  /** With the writer `built-in`, the text is the client's own summary. With `facts`, it is an earlier brief, or empty. */
  brief: Brief
  /** Of the whole run so far. */
  ledger: Ledger
  /** What followed the brief, the last reply among it, with long texts clipped. */
  since: Exchange[]
  /** How many of those, at the end, the client keeps as messages of their own. */
  tail?: number
  setting: Setting
  change?: SpecChange
  numbers: Numbers
  tokensBefore: Size
  /** An estimate until the first reply after the handoff has measured it. */
  tokensAfter: Size
  /** The context's measured size at requests since the previous handoff, thinned to at most 100 values. */
  growth: number[]
}
