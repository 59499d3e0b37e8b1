import type { Threshold } from '../handoff/threshold.ts'
import type { Options } from '../product/options.ts'
import type { Saved } from '../store/handoffs.ts'
import { type Draft, NO_DRAFT } from './draft/machine.ts'
import type { Request } from './request/machine.ts'
import { NO_TRANSFER, type Transfer } from './transfer/machine.ts'

/** What the start finds out. Nothing changes it afterwards. */
export interface Session {
  /** What acts at the threshold. `on-request` leaves only the commands; `probe` is the doctor's live check. */
  mode: 'off' | 'probe' | 'on-request' | 'in-place' | 'fresh-session'
  hasHook: boolean
  isInteractive: boolean
  configFolder: string
  /** From AUTO_HANDOFF_TOKENS or the `threshold` option. */
  pinned?: Threshold
}

/** The sizes of one context: from a conversation's start, or a compaction, to the next. */
export interface Context {
  /** The size of each request. */
  growth: number[]
  /** The size of its first request, where this process saw that. Until then, after a handoff, an estimate. */
  start?: number
  /** The handoff that opened it, until a reply has measured it. */
  unmeasured?: Saved
}

/** Each field that changes has one owner, the only file that sets it. */
export interface State extends Readonly<Session> {
  readonly options: Options
  /** context.ts */
  context: Context
  /** draft/draft.ts */
  draft: Draft
  /** request/request.ts */
  request: Request
  /** transfer/transfer.ts */
  transfer: Transfer
  /** hooks/turns.ts: the main thread's turn, while one runs. */
  turnId?: string
}

export const newState = (options: Options): State => ({
  options,
  mode: 'off',
  hasHook: false,
  isInteractive: false,
  configFolder: '',
  context: { growth: [] },
  draft: NO_DRAFT,
  request: { is: 'none' },
  transfer: NO_TRANSFER,
})

export const isOn = ({ mode }: State): boolean => mode !== 'off' && mode !== 'probe'

export const isAutomatic = ({ mode }: State): boolean => mode === 'in-place' || mode === 'fresh-session'
