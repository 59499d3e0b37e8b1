// The move to a fresh session, as a state machine. It is pure: transfer.ts does the work.
import { WORKING_TOKENS } from '../../handoff/threshold.ts'

/** What arrives while a fresh session is being started, and would go with the clear. */
export interface Held {
  typed: string[]
  /** Skills and prompt commands, which must be run and not only told. */
  commands: { command: string; args: string }[]
  /** Task notifications, and messages from other sessions and plugins. */
  news: string[]
  /** `!` commands and their output. No hook can hold these back, so only a new session lacks them. */
  shell: string[]
}

type Stage =
  /** After a failure, none starts below the size `notBefore`. */
  | { is: 'idle'; notBefore: number }
  /** The main thread's calls are being refused, so a fresh session must follow. */
  | { is: 'refusing' }
  /** `stop` aborts when the user calls it off. */
  | { is: 'writing' | 'clearing'; held: Held; stop: AbortController }

export type Transfer = Stage & {
  /** Fresh sessions since the user last typed. */
  unattended: number
}

export type TransferEvent =
  | { is: 'typed' | 'refused' | 'left' }
  | { is: 'begun'; stop: AbortController; held?: Held }
  | { is: 'held'; more: Partial<Held> }
  | { is: 'saved'; isAsked: boolean }
  /** `failedAt` is the context's size, where it did not succeed. */
  | { is: 'ended'; failedAt?: number }

export const NOTHING_HELD: Held = { typed: [], commands: [], news: [], shell: [] }

export const NO_TRANSFER: Transfer = { is: 'idle', notBefore: 0, unattended: 0 }

export const heldBy = (transfer: Transfer): Held | undefined => ('held' in transfer ? transfer.held : undefined)

export function transferAfter(transfer: Transfer, event: TransferEvent): Transfer {
  const { unattended } = transfer
  if (event.is === 'typed') return { ...transfer, unattended: 0 }
  if (event.is === 'ended') {
    return { is: 'idle', notBefore: event.failedAt === undefined ? 0 : event.failedAt + WORKING_TOKENS, unattended }
  }
  if (!('held' in transfer)) {
    if (event.is === 'begun') return { is: 'writing', held: event.held ?? NOTHING_HELD, stop: event.stop, unattended }
    if (event.is === 'left') return { ...NO_TRANSFER, unattended }
    return event.is === 'refused' ? { is: 'refusing', unattended } : transfer
  }
  const { held } = transfer
  if (event.is === 'saved') {
    const isAttended = event.isAsked || held.typed.length > 0
    return { ...transfer, is: 'clearing', unattended: isAttended ? 0 : unattended + 1 }
  }
  if (event.is !== 'held') return transfer
  const joined = Object.entries(event.more).map(([kind, more]) => [kind, [...held[kind as keyof Held], ...more]])
  return { ...transfer, held: { ...held, ...Object.fromEntries(joined) } }
}

export const isPaused = (state: { transfer: Transfer; options: { maxConsecutiveHandoffs: number } }): boolean =>
  state.transfer.unattended >= state.options.maxConsecutiveHandoffs

/** The size below which no fresh session starts, whatever the threshold: a context must grow from where it began. */
export const floorOf = (transfer: Transfer, start = 0): number =>
  Math.max(transfer.is === 'idle' ? transfer.notBefore : 0, start + WORKING_TOKENS)

export const dueAt = (transfer: Transfer, threshold: number, start?: number): number =>
  Math.max(threshold, floorOf(transfer, start))
