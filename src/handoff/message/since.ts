// What a handoff tells of the conversation after its brief.
import type { Brief } from '../brief/brief.ts'
import { type Exchange, isBareCommand, isReply } from '../conversation/exchange.ts'
import type { Handoff } from '../handoff.ts'
import { paragraphs } from '../markdown.ts'
import { fitWithin } from './fit.ts'
import { narrate } from './narration.ts'

/** As much as follows a draft that starts on time. */
export const SINCE_TOKENS = 20_000
/** The client's tail is only noted in the data, for the page and a later resume. */
const TAIL_TOKENS = 3000

export interface Since {
  since: Exchange[]
  /** How many of them, at the end, the client keeps. */
  tail: number
  /** How many older ones there was no room for. */
  cut: number
}

/** What came after the brief's writer stopped looking, and always the last reply. */
function following(exchanges: readonly Exchange[], { seenUpTo }: Pick<Brief, 'seenUpTo'>): Exchange[] {
  const start = Math.min(seenUpTo, Math.max(0, exchanges.findLastIndex(isReply)))
  return exchanges.slice(start).filter(({ kind }) => kind !== 'recap')
}

/** In place, the client keeps the last `tail` exchanges, and the handoff tells what lies between the brief and them. */
export function sinceBefore(
  exchanges: readonly Exchange[],
  brief: Pick<Brief, 'seenUpTo'>,
  tail: number,
  budget: number,
): Since {
  const all = following(exchanges, brief)
  const split = Math.max(0, all.length - tail)
  const { kept, cut } = fitWithin(all.slice(0, split), budget)
  const noted = fitWithin(all.slice(split), TAIL_TOKENS).kept
  return { since: [...kept, ...noted], tail: noted.length, cut: cut.length }
}

/** With no tail, the handoff tells it all. What follows the last reply has been read by nobody, so it stays whole. */
export function sinceToEnd(exchanges: readonly Exchange[], brief: Pick<Brief, 'seenUpTo'>, budget: number): Since {
  const all = following(exchanges, brief).filter((one) => !isBareCommand(one))
  const unread = all.findLastIndex(isReply) + 1
  const { kept, cut } = fitWithin(all.slice(0, unread), budget)
  return { since: [...kept, ...all.slice(unread)], tail: 0, cut: cut.length }
}

const ACCOUNT_TOKENS = 1500

/** The account of what came before this context: the previous handoff's brief and what followed it, or a summary. */
export function accountBefore(exchanges: readonly Exchange[], previous?: Handoff): string | undefined {
  const recap = exchanges.findLast((exchange) => exchange.kind === 'recap')
  if (!recap?.reference || !previous?.brief.text) return recap?.text
  const told = previous.since.slice(0, previous.since.length - (previous.tail ?? 0))
  return paragraphs(previous.brief.text, ...fitWithin(told, ACCOUNT_TOKENS).kept.map((one) => narrate(one, 'calls')))
}
