// Marks what a brief says and the conversation does not bear out.

import { callsIn, stringIn } from '../conversation/exchange.ts'
import type { Conversation } from '../conversation/read.ts'
import type { Numbers } from './brief.ts'

const NOT_A_NUMBER = ' [unverified: not in Handoff Numbers]'
const NOT_SEEN = ' [unverified: not in the conversation]'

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

/** An earlier brief's flagged claim is in the conversation only as a doubt, so it cannot bear itself out. */
const FLAGGED = /(?:`[^`\n]*`|["“][^"”\n]*["”]|(?<!\S)\S+) \[unverified: not in the conversation\]/g

function stringsIn(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [stringIn(value)]
}

/** Everything that was said, asked of a tool or answered by one. */
export function evidenceOf({ exchanges, skills, reminders }: Conversation): string {
  const said = exchanges.map(({ kind, text }) => (kind === 'recap' ? text.replace(FLAGGED, '') : text))
  const called = callsIn(exchanges).flatMap(({ tool, input, output }) => [tool, output, ...stringsIn(input)])
  return [...said, ...called, ...skills.map(({ text }) => text), ...reminders].join('\n')
}

/** Whether a figure, as rounded as it is written, is one of the known ones. */
function isKnown(digits: string, unit: string | undefined, known: number[]): boolean {
  const scale = { k: 1e3, t: 1e3, m: 1e6 }[unit?.[0]?.toLowerCase() ?? ''] ?? 1
  const plain = digits.replaceAll(',', '')
  const step = scale * (plain.includes('.') ? 10 ** -(plain.split('.')[1]?.length ?? 0) : 1)
  const value = Number(plain) * scale
  return known.some((number) => Math.abs(number - value) < Math.max(step, value % 1000 === 0 ? 1000 : 1))
}

export function ground(brief: string, numbers: Numbers, evidence: string): string {
  const known = [numbers.now, numbers.threshold, ...(numbers.atStart === undefined ? [] : [numbers.atStart])]
  const isMarked = (text: string, end: number): boolean => text.startsWith(' [unverified', end)
  const isSeen = (claim: string): boolean =>
    evidence.includes(claim.replace(/^(?:~|\.{1,2})\/|(?::\d+(?:-\d+)?|\(\)|[.,;…/]+)$/g, ''))

  return brief
    .replace(CLAIM, (match: string, code?: string, quote?: string, path?: string, hash?: string, at = 0) =>
      isSeen(code ?? quote ?? path ?? hash ?? '') || isMarked(brief, at + match.length) ? match : match + NOT_SEEN,
    )
    .replace(
      TOKEN_FIGURE,
      (match: string, before?: string, beforeUnit?: string, after?: string, afterUnit?: string, at = 0, text = '') => {
        // After a word such as "context", only a large number is a size.
        const isSize = before !== undefined || afterUnit !== undefined || Number(after?.replaceAll(',', '')) >= 1000
        const isFine = !isSize || isKnown(before ?? after ?? '', beforeUnit ?? afterUnit, known)
        return isFine || isMarked(text, at + match.length) ? match : match + NOT_A_NUMBER
      },
    )
}
