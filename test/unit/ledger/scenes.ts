import { readConversation } from '../../../src/handoff/conversation/read.ts'
import { type ApiMessage, type Row, userRow } from '../../../src/handoff/conversation/rows.ts'
import { extendLedger } from '../../../src/handoff/ledger/extend.ts'
import { emptyLedger, type Ledger } from '../../../src/handoff/ledger/ledger.ts'
import { LEDGER_TOKENS, ledgerText } from '../../../src/handoff/ledger/ledger-text.ts'

export { called } from '../handoff/arbitraries.ts'

/** A string is a prompt. */
type Step = string | Row | Step[]

export const said = (text: string): Row => ({ role: 'assistant', text, toolUses: [] })

export const command = (name: string, args: string): string =>
  `<command-name>/${name}</command-name>\n<command-message>${name}</command-message>\n<command-args>${args}</command-args>`

const rowsIn = (step: Step): Row[] =>
  Array.isArray(step) ? step.flatMap(rowsIn) : [typeof step === 'string' ? userRow(step) : step]

export const conversationOf = (steps: Step[], api: ApiMessage[] = []) => readConversation(rowsIn(steps), api)

export const ledgerOf = (steps: Step[], before = emptyLedger()): Ledger => extendLedger(before, conversationOf(steps))

/** The first prompt and the ledger, as the model reads them. */
export function textOf(ledger: Ledger, { budget = LEDGER_TOKENS, brief = '', root = '/project' } = {}): string {
  const text = ledgerText(ledger, { root, isPlanMode: false }, budget, brief)
  return `${text.firstPrompt}\n\n${text.ledger}`
}

/** The items under the first heading that matches. */
export const itemsOf = (text: string, heading: RegExp): string[] =>
  text
    .split(/^### /m)
    .find((part) => heading.test(part.split('\n')[0]))
    ?.match(/(?<=^- ).*/gm) ?? []
