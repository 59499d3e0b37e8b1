// Owns the threshold in force, and keeps the client's window at it.

import type { EngineInterface } from 'claude-code'
import type { Numbers } from '../handoff/brief/brief.ts'
import {
  chooseThreshold,
  type Threshold,
  tokensAtClient,
  WORKING_TOKENS,
  withRoomToWork,
} from '../handoff/threshold.ts'
import { figure } from '../handoff/tokens.ts'
import { ignore } from '../shared/problem.ts'
import { readWindow, releaseWindow, setWindow, type WindowReading } from './client/window.ts'
import type { State } from './state.ts'
import { alertOnce, log } from './ui/log.ts'

/** Without the hook, a fresh session must come this far before the client's own compaction to come first. */
const LEAD_TOKENS = 10_000
/** The client's estimate of the overhead counts four characters a token. Current models count up to this much more. */
const UNDERCOUNT = 1.8

export interface InForce extends Threshold {
  /** Where the client would compact without us. */
  own: number
  isAutomatic: boolean
  overhead: number
  reserve: number
  isWindowOurs: boolean
}

/** What the client would do, and the model and settings that it goes by. */
let client: { basis: string; reading: WindowReading } | undefined
let inForce: InForce | undefined

let changed: Promise<unknown> = Promise.resolve()

/** One change at a time: a reading taken while our window is being moved would pass for the user's choice. */
function inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
  const result = changed.then(change)
  changed = result.catch(ignore)
  return result
}

export const thresholdInForce = (): InForce | undefined => inForce

function thresholdFor({ mode, hasHook, pinned, context }: State, reading: WindowReading): InForce {
  const { isAutomatic, reserve } = reading
  const own = tokensAtClient(reading)
  const start = context.start ?? 0
  const overhead = Math.max(reading.overhead, Math.min(reading.overhead * UNDERCOUNT, start))
  const chosen = chooseThreshold(reading, pinned)
  const isFresh = mode === 'fresh-session'
  // A fresh session has a rule of its own for a pinned threshold: it must grow before the next.
  const threshold = isFresh && pinned ? chosen : withRoomToWork(chosen, own, { overhead, start }, Boolean(pinned))
  const tokens = isFresh ? Math.min(threshold.tokens, hasHook ? own : own - LEAD_TOKENS) : threshold.tokens
  const isWindowOurs = mode === 'in-place' && isAutomatic && tokens !== own
  return { ...threshold, tokens, own, isAutomatic, overhead, reserve, isWindowOurs }
}

async function apply($: EngineInterface, state: State, reading: WindowReading): Promise<InForce> {
  const [before, now] = [inForce, thresholdFor(state, reading)]
  inForce = now
  if (before?.tokens === now.tokens) return now
  if (now.isWindowOurs) await setWindow($, now.tokens, now.reserve)
  else if (before?.isWindowOurs) await releaseWindow($)
  const off = now.isAutomatic ? '' : '; automatic compaction is off'
  log($, state, `Threshold ${now.tokens} (${now.source}); mode ${state.mode}${off}.`)
  if (now.isLeftAlone && now.isAutomatic) {
    const cause = `CLAUDE.md, tools and the system prompt leave a handoff less than ${figure(WORKING_TOKENS)} tokens to work in`
    await alertOnce(
      $,
      state,
      `${cause}, so it comes at Claude Code's own threshold. /context shows what takes the room.`,
    )
  }
  return now
}

/** The client is asked anew only when the model or the settings behind it have changed. */
async function read($: EngineInterface, model?: string): Promise<WindowReading> {
  const [current, { autoCompactWindow, autoCompactEnabled, modelSettings }] = await Promise.all([
    model ?? $.session.model(),
    $.settings.read(),
  ])
  const basis = JSON.stringify([current, autoCompactWindow, autoCompactEnabled, modelSettings])
  if (client?.basis !== basis) {
    // Our own window would hide what the user or the organization chose.
    if (inForce?.isWindowOurs) await releaseWindow($)
    client = { basis, reading: await readWindow($, current) }
    inForce = undefined
  }
  return client.reading
}

/** Works the threshold out for the context as it is now, and moves the client's window if it has changed. */
export function settleThreshold($: EngineInterface, state: State): Promise<InForce> {
  return inTurn(async () => apply($, state, client?.reading ?? (await read($))))
}

/** The same, where the model or the settings may have changed. */
export function followModel($: EngineInterface, state: State, model?: string): Promise<InForce> {
  return inTurn(async () => apply($, state, await read($, model)))
}

/** Gives the window back, for a command that is about to read or change it. */
export function forgetThreshold($: EngineInterface): Promise<void> {
  return inTurn(() => {
    client = inForce = undefined
    return releaseWindow($)
  })
}

/** Asks afresh, since the user can switch it off in the middle of a turn. */
export async function isCompactionOn($: EngineInterface): Promise<boolean> {
  return (await readWindow($, '')).isAutomatic
}

export async function numbersOf($: EngineInterface, state: State, now: number): Promise<Numbers> {
  const { tokens, source } = inForce ?? (await settleThreshold($, state))
  return { now, atStart: state.context.growth[0], threshold: tokens, thresholdSource: source }
}
