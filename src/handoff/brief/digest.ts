import { type Exchange, isReply } from '../conversation/exchange.ts'
import { counted, fenced, paragraphs, section } from '../markdown.ts'
import { narrate, ranLine, ranList } from '../message/narration.ts'
import { previousBriefIn } from '../recap.ts'
import { clip, fairCap, sum, tokensOf } from '../tokens.ts'

export const DIGEST_TOKENS = 15_000

/** Of a prompt or the last reply, at least this much stays. */
const ESSENTIAL_TOKENS = 250
const OUTPUT_TOKENS = 150
const MARK_TOKENS = 10

interface Digest {
  text: string
  /** How many exchanges the writer does not see at all. */
  unseen: number
}

/** An exchange at each level of detail, least first. */
function versionsOf(exchange: Exchange, isLast: boolean, cap: number): string[] {
  if (!isReply(exchange)) {
    const isTyped = exchange.kind === 'user' && exchange.typed
    const told = narrate({ ...exchange, text: clip(exchange.text, isTyped ? cap : OUTPUT_TOKENS) }, 'results')
    return [isTyped ? told : '', told, told]
  }
  const said = narrate({ ...exchange, text: clip(exchange.text, isLast ? cap : ESSENTIAL_TOKENS), calls: [] }, 'calls')
  const brief = paragraphs(said, ranList([exchange], 600))
  const results = exchange.calls.map((call) => `${ranLine(call)}\n${fenced(clip(call.output, OUTPUT_TOKENS))}`)
  return [isLast ? brief : '', brief, paragraphs(said, ...results)]
}

/**
 * The conversation within the budget, for a writer that cannot be a fork. The previous brief, the user's words and
 * the last reply must fit, or there is no digest. Replies and calls come next, newest first, and tool output last.
 */
export function digestOf(all: readonly Exchange[], budget: number): Digest | undefined {
  const exchanges = all.filter(({ kind }) => kind !== 'recap')
  const previousBrief = previousBriefIn(all)
  const last = exchanges.findLastIndex(isReply)
  const opening = section('## The brief of everything before this', previousBrief && fenced(previousBrief))
  const room = budget - tokensOf(opening) - 20
  const essentials = exchanges.filter((one, index) => index === last || (one.kind === 'user' && one.typed))
  const fair = fairCap(
    essentials.map(({ text }) => tokensOf(text)),
    room / 3,
  )
  const entries = exchanges.map((exchange, index) => {
    const versions = versionsOf(exchange, index === last, Math.max(fair, ESSENTIAL_TOKENS))
    return { versions, sizes: versions.map((text) => (text ? tokensOf(text) + 1 : 0)), level: 0 }
  })
  let spare = room - sum(entries.map(({ sizes }) => sizes[0] ?? 0)) - (essentials.length + 1) * MARK_TOKENS
  if (spare < 0) return undefined

  for (const level of [1, 2]) {
    for (const entry of entries.toReversed()) {
      const more = (entry.sizes[level] ?? 0) - (entry.sizes[entry.level] ?? 0)
      if (entry.level < level - 1 || more > spare) break
      spare -= more
      entry.level = level
    }
  }

  const parts: (string | number)[] = []
  for (const { versions, level } of entries) {
    const before = parts.at(-1)
    if (versions[level]) parts.push(versions[level])
    else if (typeof before === 'number') parts[parts.length - 1] = before + 1
    else parts.push(1)
  }
  const told = parts.map((part) => (typeof part === 'number' ? `[${counted(part, 'message')} cut]` : part))
  return {
    text: paragraphs(opening, section('## The conversation', told.join('\n\n'))),
    unseen: sum(parts.filter((part) => typeof part === 'number')),
  }
}
