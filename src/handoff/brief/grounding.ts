// Lists what a brief says and the conversation does not bear out.

import { callsIn, stringIn } from '../conversation/exchange.ts'
import type { Conversation } from '../conversation/read.ts'
import type { Numbers } from './brief.ts'

const MOST_LISTED = 20

const AMOUNT = String.raw`(?<![\w.,])(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(k|m|thousand|million)?\b`
const TOKEN_FIGURE = new RegExp(
  [
    String.raw`${AMOUNT}\+?[ -](?:(?:input|output|context) )?tokens?\b`,
    String.raw`\b(?:tokens|token count|context(?: size| window)?)(?: used)?(?::| =| is| was| at| of| reached| now| about)+ ~?${AMOUNT}(?! ?%|[ -](?:tokens?|rows|lines|files|items|records|bytes|ms)\b)`,
  ].join('|'),
  'gi',
)

const CLAIM = new RegExp(
  [
    '`([^`\\n]{3,200})`',
    '(?<!\\w)["“]([^"”\\n]{4,200})["”]',
    String.raw`(?<![\w/:.@~-])((?:~|\.{1,2})?\/?(?:[\w.@-]+\/)+[\w.@-]*\.[A-Za-z]\w{0,7}(?::\d+)?)\b`,
    String.raw`(?<![\w/-])((?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40})(?![\w/-])`,
  ].join('|'),
  'g',
)

function stringsIn(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [stringIn(value)]
}

export interface Evidence {
  /** Everything that was said, asked of a tool or answered by one. */
  seen: string
  /** Earlier handoffs and summaries. */
  recalled: string
  /** What the previous brief could not bear out. Its handoff repeats them, and that is no evidence. */
  doubts: readonly string[]
}

export function evidenceOf({ exchanges, skills, reminders }: Conversation, doubts: readonly string[] = []): Evidence {
  const texts = (isRecap: boolean): string[] =>
    exchanges.flatMap(({ kind, text }) => ((kind === 'recap') === isRecap ? text : []))
  const called = callsIn(exchanges).flatMap(({ tool, input, output }) => [tool, output, ...stringsIn(input)])
  const seen = [...texts(false), ...called, ...skills.map(({ text }) => text), ...reminders].join('\n')
  return { seen, recalled: texts(true).join('\n'), doubts }
}

/** Whether a figure, as rounded as it is written, is one of the known ones. */
function isKnown(digits: string, unit: string | undefined, known: number[]): boolean {
  const scale = { k: 1e3, t: 1e3, m: 1e6 }[unit?.[0]?.toLowerCase() ?? ''] ?? 1
  const plain = digits.replaceAll(',', '')
  const step = scale * (plain.includes('.') ? 10 ** -(plain.split('.')[1]?.length ?? 0) : 1)
  const value = Number(plain) * scale
  return known.some((number) => Math.abs(number - value) < Math.max(step, value % 1000 === 0 ? 1000 : 1))
}

/** The brief's paths, hashes and quoted values that are nowhere in the evidence, and its token counts that code did not give. */
export function unverifiedIn(brief: string, numbers: Numbers, { seen, recalled, doubts }: Evidence): string[] {
  const known = [numbers.now, numbers.threshold, ...(numbers.atStart === undefined ? [] : [numbers.atStart])]
  const claims = [...brief.matchAll(CLAIM)]
    .map((match) => match.slice(1).find(Boolean) ?? '')
    .filter((claim) => {
      const core = claim.replace(/^(?:~|\.{1,2})\/|(?::\d+(?:-\d+)?|\(\)|[.,;…/]+)$/g, '')
      return !seen.includes(core) && (doubts.includes(claim) || !recalled.includes(core))
    })
  const figures = [...brief.matchAll(TOKEN_FIGURE)].flatMap(([match, before, beforeUnit, after, afterUnit]) => {
    // After a word such as "context", only a large number is a size.
    const isSize = before !== undefined || afterUnit !== undefined || Number(after?.replaceAll(',', '')) >= 1000
    return isSize && !isKnown(before ?? after ?? '', beforeUnit ?? afterUnit, known) ? match : []
  })
  return [...new Set([...figures, ...claims])].slice(0, MOST_LISTED)
}
