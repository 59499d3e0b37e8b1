// Reads what an earlier handoff's own message says of the conversation before it.
import { type Exchange, isReply, type Recap } from './conversation/exchange.ts'
import { paragraphs } from './markdown.ts'
import { clip } from './tokens.ts'

export const BRIEF_HEADING = '## Brief'
export const SINCE_HEADING = '## Since the brief'

const SINCE_TOKENS = 1500

export const recapsIn = (exchanges: readonly Exchange[]): Recap[] =>
  exchanges.filter((exchange) => exchange.kind === 'recap')

/** Where a heading of the message stands, at or after `from`. What is fenced is someone's text and has no headings. */
function positionOf({ text }: Recap, heading: string, from = 0): number {
  const unfenced = text.replace(/^(`{3,})\n[\s\S]*?\n\1$/gm, (block) => ' '.repeat(block.length))
  const at = unfenced.indexOf(`\n${heading}`, from)
  return at < 0 ? text.length : at + 1
}

const sinceIn = (recap: Recap): string => recap.text.slice(positionOf(recap, `${SINCE_HEADING}\n`))

/** The account of what came before this context: the built-in summary, or our brief and what was told after it. */
export function previousBriefIn(exchanges: readonly Exchange[]): string | undefined {
  const recaps = recapsIn(exchanges)
  const recap = recaps.findLast(({ reference }) => !reference) ?? recaps.at(-1)
  if (!recap?.reference) return recap?.text
  const start = positionOf(recap, `${BRIEF_HEADING}\n`)
  const brief = recap.text.slice(start + BRIEF_HEADING.length, positionOf(recap, '## ', start)).trim()
  return paragraphs(brief, clip(sinceIn(recap), SINCE_TOKENS)) || undefined
}

/** With no reply since the last handoff, the last reply is the one that it carried, and may hold an open question. */
export function withLastReply(exchanges: Exchange[]): Exchange[] {
  const recap = recapsIn(exchanges).at(-1)
  if (!recap || exchanges.some(isReply)) return exchanges
  const text = [...sinceIn(recap).matchAll(/^Claude replied:\n(`{3,})\n([\s\S]*?)\n\1$/gm)].at(-1)?.[2]
  return text ? exchanges.toSpliced(exchanges.indexOf(recap) + 1, 0, { kind: 'reply', text, calls: [] }) : exchanges
}
