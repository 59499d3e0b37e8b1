import type { Brief } from '../handoff/brief/brief.ts'
import type { Threshold } from '../handoff/threshold.ts'
import type { Options } from '../product/options.ts'
import type { Held } from './fresh/held.ts'
import type { Prepared } from './fresh/prepare.ts'
import type { Saved } from './store/save.ts'

/** A brief, or why there is none. */
export type Attempt = { brief: Brief } | { failure: string; isInterrupted?: true; isTimeout?: true }

export interface Draft {
  attempt: Promise<Attempt>
  /** Starts the writer, if its timer has not yet. */
  begin: () => void
  /** The main thread has stopped for it. */
  isAwaited?: true
  stop: AbortController
  /** The context's size when it was called for. */
  tokens: number
  /** The newest row when the writer began. Once that row is gone, the draft is of another conversation. */
  anchor?: string
}

/** The threshold in force, and what it was worked out from. */
export interface Trigger extends Threshold {
  basis: string
  /** False where the user has switched automatic compaction off. */
  isAutomatic: boolean
  /** What every request holds besides the messages. */
  overhead: number
  reserve: number
  isWindowOurs: boolean
}

/** Work that the client refuses to a hook that it is waiting on. */
export type Errand =
  | { kind: 'compact'; args: string }
  | { kind: 'handoff'; focus: string }
  | { kind: 'submit'; text: string }
  | { kind: 'command'; command: string; args: string }
  | { kind: 'transfer'; prepared: Prepared }

/** What a clear or a resume makes stale. */
interface ConversationState {
  draft?: Draft
  /** The size of each request since the last handoff. */
  growth: number[]
  atStart?: number
  /** The latest handoff, until a reply has measured the context that it made. */
  unmeasured?: Saved
  loadedTools: Set<string>
  /** The newest row that the fresh-session check has counted. */
  countedUpTo?: string
  /** The size below which no fresh session starts, whatever the threshold. */
  floor: number
  isSeeded: boolean
  hasRefusedCall: boolean
}

export interface State {
  options: Options
  /** What acts at the threshold. `on-request` leaves only `/handoff`; `probe` is the doctor's live check. */
  mode: 'off' | 'probe' | 'on-request' | 'in-place' | 'fresh-session'
  hasHook: boolean
  tier?: string
  isInteractive: boolean
  ownsCommand: boolean
  configFolder: string
  /** From AUTO_HANDOFF_TOKENS or the `threshold` option. */
  pinned?: Threshold
  trigger?: Trigger
  model?: string
  turnId?: string
  conversation: ConversationState
  /** The last of the replies that are being taken note of. */
  observed: Promise<void>
  /** Fresh sessions since the user last typed. */
  unattended: number
  /** Set while a fresh session is being started. */
  held?: Held
  leaving?: AbortController
  /** A `/handoff` without a terminal whose compaction has not come yet. */
  asked?: { focus: string; isForced?: true; isDone?: true }
  /** The same, for as long as its `/compact` is in the client's queue. */
  queued?: State['asked']
  errands: Errand[]
  wake?: () => void
  awaited?: Promise<unknown>
  noticed: Set<string>
  /** The last of the records and pages that are being written, one after another. */
  announced: Promise<void>
  log: { lines: string[]; written: Promise<void> }
}

export const newConversation = (): ConversationState => ({
  growth: [],
  loadedTools: new Set(),
  floor: 0,
  isSeeded: false,
  hasRefusedCall: false,
})

export const newState = (options: Options): State => ({
  options,
  mode: 'off',
  hasHook: false,
  isInteractive: false,
  ownsCommand: false,
  configFolder: '',
  conversation: newConversation(),
  observed: Promise.resolve(),
  unattended: 0,
  errands: [],
  noticed: new Set(),
  announced: Promise.resolve(),
  log: { lines: [], written: Promise.resolve() },
})

export const isAutomatic = ({ mode }: State): boolean => mode === 'in-place' || mode === 'fresh-session'

/** The size at which the next handoff comes. */
export const limitOf = ({ trigger, conversation }: State): number => Math.max(trigger?.tokens ?? 0, conversation.floor)

export function sendErrand(state: State, errand: Errand): void {
  state.errands.push(errand)
  state.wake?.()
}
