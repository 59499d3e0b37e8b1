// Cuts exchanges down to a budget, for where they are told as text.
import { type Call, type Exchange, isReply, typedIn } from '../conversation/exchange.ts'
import { refOfCall, refOfText } from '../ref.ts'
import { clip, fairCap, sum, tokensOf } from '../tokens.ts'

/** What is left of a text that is clipped as far as it goes. */
const LEAST_TOKENS = 100
/** What a message, or a call with its result, costs besides its text. */
const FRAME_TOKENS = 30

export interface Fit {
  kept: Exchange[]
  /** The oldest exchanges, for which there was no room at all. */
  cut: Exchange[]
}

/** In the order in which room is given out. */
type Part = 'speech' | 'newest output' | 'input' | 'older output'
type Rewrite = (text: string, part: Part, ref: string) => string

const rewriteStrings = (input: Call['input'], rewrite: (text: string) => string): Call['input'] =>
  JSON.parse(JSON.stringify(input), (_, value) => (typeof value === 'string' ? rewrite(value) : value))

/** The exchange with each text that may be clipped put through `rewrite`, always in the same order. */
function rewritten(exchange: Exchange, isNewest: boolean, rewrite: Rewrite): Exchange {
  const whole = typedIn(exchange) || exchange.text
  const text = rewrite(exchange.text, 'speech', refOfText(whole))
  if (exchange.kind === 'user') return { ...exchange, text, typed: exchange.typed && text }
  if (!isReply(exchange)) return { ...exchange, text }
  const calls = exchange.calls.map((call) => ({
    ...call,
    input: rewriteStrings(call.input, (value) => rewrite(value, 'input', refOfCall(call.id))),
    output: rewrite(call.output, isNewest ? 'newest output' : 'older output', refOfCall(call.id)),
    record: {},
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

/** The newest of the exchanges, within about the budget. The last reply and what follows it always stay. */
export function fitWithin(exchanges: readonly Exchange[], budget: number): Fit {
  const newest = Math.max(0, exchanges.findLastIndex(isReply))
  const slots: Slot[][] = []
  let spent = 0
  let start = exchanges.length
  for (const exchange of exchanges.toReversed()) {
    const { least, slots: own } = measure(exchange, start - 1 === newest)
    // Some of the budget is held back, so that many small steps cannot starve the newest results.
    if (start <= newest && spent + least > budget * 0.75) break
    spent += least
    slots.unshift(own)
    start--
  }
  const all = slots.flat()
  distribute(all, Math.max(0, budget - spent))
  let next = 0
  const kept = exchanges
    .slice(start)
    .map((exchange) => rewritten(exchange, false, (text, _, ref) => clip(text, all[next++]?.allowed ?? 0, ref)))
  return { kept, cut: exchanges.slice(0, start) }
}
