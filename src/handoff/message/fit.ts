import { type Call, type Exchange, isReply } from '../conversation/exchange.ts'
import { clip, fairCap, sum, tokensOf } from '../tokens.ts'

const TAIL_TOKENS = 20_000

/** What is left of a text that is clipped as far as it goes. */
const LEAST_TOKENS = 80
/** What a message, or a call with its result, costs besides its text. */
const FRAME_TOKENS = 50

export interface Tail {
  kept: Exchange[]
  /** The oldest exchanges, for which there was no room at all. */
  cut: Exchange[]
}

/** In the order in which room is given out. */
type Part = 'speech' | 'newest output' | 'input' | 'older output'
type Rewrite = (text: string, part: Part) => string

function rewriteStrings(value: unknown, rewrite: Rewrite): unknown {
  if (typeof value === 'string') return rewrite(value, 'input')
  if (Array.isArray(value)) return value.map((item) => rewriteStrings(item, rewrite))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, rewriteStrings(item, rewrite)]))
}

/** The exchange with each text that may be clipped put through `rewrite`, always in the same order. */
function rewritten(exchange: Exchange, isNewest: boolean, rewrite: Rewrite): Exchange {
  const text = rewrite(exchange.text, 'speech')
  if (!isReply(exchange)) return { ...exchange, text }
  const calls = exchange.calls.map((call) => ({
    ...call,
    input: rewriteStrings(call.input, rewrite) as Call['input'],
    output: rewrite(call.output, isNewest ? 'newest output' : 'older output'),
  }))
  return { ...exchange, text, calls }
}

interface Slot {
  part: Part
  size: number
  allowed: number
}

/** The exchange's clippable texts, each at its least, and what it then costs. */
function measure(exchange: Exchange, isNewest: boolean): { slots: Slot[]; least: number } {
  const slots: Slot[] = []
  const bare = rewritten(exchange, isNewest, (text, part) => {
    const size = tokensOf(text)
    slots.push({ part, size, allowed: Math.min(size, LEAST_TOKENS) })
    return ''
  })
  const frames = isReply(bare)
    ? bare.calls.map(({ tool, input }) => FRAME_TOKENS + tokensOf(tool + JSON.stringify(input)))
    : []
  return { slots, least: FRAME_TOKENS + sum(frames) + sum(slots.map(({ allowed }) => allowed)) }
}

/** Gives out spare room: evenly among speech and among the newest outputs, then to the rest from the newest back. */
function distribute(slots: Slot[], room: number): void {
  let spare = room
  const grant = (slot: Slot, most: number): void => {
    const more = Math.min(slot.size - slot.allowed, most)
    slot.allowed += more
    spare -= more
  }
  const of = (part: Part): Slot[] => slots.filter((slot) => slot.part === part)
  for (const equals of [of('speech'), of('newest output')]) {
    const cap = fairCap(
      equals.map(({ size, allowed }) => size - allowed),
      spare,
    )
    for (const slot of equals) grant(slot, cap)
  }
  for (const slot of [...of('input').reverse(), ...of('older output').reverse()]) grant(slot, spare)
}

/**
 * The exchanges within about `TAIL_TOKENS`, and never over `room`. The last reply and what follows it always stay, each
 * call with its result; undefined means that even they do not fit.
 */
export function fitTail(exchanges: readonly Exchange[], room: number): Tail | undefined {
  const newest = Math.max(0, exchanges.findLastIndex(isReply))
  const measured = exchanges.map((exchange, index) => ({ exchange, ...measure(exchange, index === newest) }))
  let spent = sum(measured.slice(newest).map(({ least }) => least))
  if (spent > room) return undefined

  // A prompt that nobody has read yet is carried whole wherever there is room, however long it is.
  const unread = sum(
    exchanges.slice(newest).map((turn) => (turn.kind === 'user' && turn.typed ? tokensOf(turn.text) : 0)),
  )
  const budget = Math.min(room, Math.max(spent, TAIL_TOKENS) + unread)
  let start = newest
  for (const { least } of measured.slice(0, newest).reverse()) {
    // Some of the budget is held back, so that many small steps cannot starve the newest results.
    if (spent + least > Math.min(budget, TAIL_TOKENS) * 0.75) break
    spent += least
    start--
  }

  const slots = measured.slice(start).flatMap((one) => one.slots)
  distribute(slots, budget - spent)
  let next = 0
  const kept = exchanges
    .slice(start)
    .map((exchange) => rewritten(exchange, false, (text) => clip(text, slots[next++]?.allowed ?? 0)))
  return { kept, cut: exchanges.slice(0, start) }
}
