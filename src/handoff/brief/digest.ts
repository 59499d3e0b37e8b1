import { type Exchange, isReply, typedIn } from '../conversation/exchange.ts'
import { counted, fenced, oneLine, paragraphs, section } from '../markdown.ts'
import { fitWithin } from '../message/fit.ts'
import { narrate, ranLine } from '../message/narration.ts'
import { clip, fairCap, newestWithin, sum, tokensOf } from '../tokens.ts'

export const DIGEST_TOKENS = 15_000

/** Of a prompt, at least this much stays. */
const ESSENTIAL_TOKENS = 250

interface Digest {
  text: string
  /** How many exchanges the writer does not see at all. */
  unseen: number
}

/** Every prompt, and a line for each of the newest other exchanges that there is room for. */
function outlineOf(exchanges: readonly Exchange[], budget: number): Digest {
  const prompts = exchanges.map(typedIn).filter(Boolean)
  const cap = Math.max(ESSENTIAL_TOKENS, fairCap(prompts.map(tokensOf), budget / 2))
  const lines = exchanges.map((exchange) => {
    if (typedIn(exchange)) return narrate({ ...exchange, text: clip(typedIn(exchange), cap) }, 'calls')
    if (!isReply(exchange)) return `Claude Code noted: ${oneLine(exchange.text)}`
    const said = exchange.text ? [`Claude replied: ${oneLine(exchange.text, 400)}`] : []
    return [...said, ...exchange.calls.map(ranLine)].join('\n')
  })
  const isPrompt = exchanges.map((exchange) => Boolean(typedIn(exchange)))
  const others = lines.filter((_, index) => !isPrompt[index])
  const spare = budget - 20 - sum(lines.map((line, index) => (isPrompt[index] ? tokensOf(line) + 1 : 0)))
  const unseen = others.length - newestWithin(others, spare).length
  let passed = 0
  const kept = lines.filter((_, index) => isPrompt[index] || passed++ >= unseen)
  return { text: paragraphs(unseen > 0 && `[${counted(unseen, 'message')} cut]`, kept.join('\n')), unseen }
}

/**
 * The conversation within the budget, for a writer that cannot be a fork: the account of what came before it, an
 * outline, and the newest steps with their output. Where that account and the user's words do not fit, there is none.
 */
export function digestOf(all: readonly Exchange[], before: string | undefined, budget: number): Digest | undefined {
  const exchanges = all.filter(({ kind }) => kind !== 'recap')
  const opening = section('## The brief of everything before this', before && fenced(clip(before, budget / 3)))
  const room = budget - tokensOf(opening) - 40
  // Fitting errs high, so the search starts above the room.
  for (let tenths = 15; tenths >= 0; tenths--) {
    const { kept, cut } = fitWithin(exchanges, (room * tenths) / 10)
    const newest = paragraphs(...kept.map((exchange) => narrate(exchange, 'results')))
    const left = room - tokensOf(newest)
    const { text: outline, unseen } = outlineOf(cut, left)
    const text = paragraphs(opening, section('## In outline', outline), section('## The newest steps', newest))
    // Before a message is left out, the outline gets a third of the room.
    if (tokensOf(text) <= budget && (unseen === 0 || left >= room / 3 || tenths === 0)) return { text, unseen }
  }
  return undefined
}
