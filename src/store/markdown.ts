// A handoff as a Markdown file, drawn from its data. Nothing in it is masked.
import type { Brief } from '../handoff/brief/brief.ts'
import { describeCall, type Exchange, typedIn } from '../handoff/conversation/exchange.ts'
import type { Handoff } from '../handoff/handoff.ts'
import { ledgerText } from '../handoff/ledger/ledger-text.ts'
import { changeText } from '../handoff/ledger/spec-change.ts'
import { fenced, paragraphs, section } from '../handoff/markdown.ts'

/** `2027-01-02 09:30 UTC`. */
export const clockOf = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`

export const HEADING = '# Handoff of '

export const headingOf = ({ createdAt }: Handoff): string => `${HEADING}${clockOf(createdAt)}`

export const UNVERIFIED = 'Values in the brief that the conversation does not bear out'

/** The brief as it was written. A fence that it leaves open is closed after it. */
export function briefText({ text, unverified = [] }: Pick<Brief, 'text' | 'unverified'>): string {
  let open = ''
  for (const [, marks = '', rest] of text.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/gm)) {
    if (!open) open = marks
    else if (marks.startsWith(open) && !rest?.trim()) open = ''
  }
  return paragraphs(
    open ? `${text}\n${open}` : text,
    section(`## ${UNVERIFIED}`, unverified[0] && fenced(unverified.join('\n'))),
  )
}

/** What followed the brief: each text with the words that introduce it. */
export function toldOf(exchange: Exchange): [label: string, text: string][] {
  if (exchange.kind !== 'reply') return [[typedIn(exchange) ? 'The user said' : 'Claude Code noted', exchange.text]]
  const calls = exchange.calls.map((call): [string, string] => [
    `${call.isError ? 'Failed' : 'Ran'}: ${describeCall(call)}`,
    call.output,
  ])
  return exchange.text ? [['Claude replied', exchange.text], ...calls] : calls
}

/** `earlier` names the file that has what the ledger held before, where this one has only what it gained. */
export function markdownOf(handoff: Handoff, earlier?: string): string {
  const { firstPrompt, ledger } = ledgerText(handoff.ledger, handoff.setting, Infinity)
  const told = handoff.since.flatMap(toldOf).map(([label, text]) => (text ? `${label}\n${fenced(text)}` : label))
  const text = paragraphs(
    headingOf(handoff),
    earlier && `The ledger below has what was new at this handoff. The rest is in ${earlier}.`,
    briefText(handoff.brief),
    changeText(handoff.change),
    section('## Since the brief', paragraphs(...told)),
    firstPrompt,
    ledger,
    section('## Skills in force', handoff.ledger.skills.map(({ name }) => `- ${name}`).join('\n')),
  )
  return `${text}\n`
}
