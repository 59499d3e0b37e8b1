// Cuts a conversation into the things that a ref can name.
import { type Call, describeCall, type Exchange } from '../handoff/conversation/exchange.ts'
import type { Handoff } from '../handoff/handoff.ts'
import { LEDGER_REF, type Word } from '../handoff/ledger/ledger.ts'
import { ledgerText } from '../handoff/ledger/ledger-text.ts'
import { PIN, refOf } from '../handoff/ledger/pins.ts'
import { wordsIn } from '../handoff/ledger/words.ts'
import { paragraphs } from '../handoff/markdown.ts'
import { refOfCall, refOfText } from '../handoff/ref.ts'

const RECALL_TOOL = 'mcp__carryover__recall'

export interface Item {
  ref: string
  who: 'user' | 'claude' | 'tool' | 'agent' | 'brief' | 'ledger' | 'claude-code'
  /** For a call, the call on one line; for an answer or a rejection, what it was said to. */
  about?: string
  at: string
  text: string
  /** For a call: its id, and where in the text its input ends and its output begins. */
  call?: { id: string; outputAt: number }
  /** Where only a part is held: where that begins, and the length of the whole. */
  part?: { from: number; of: number }
  /** Its ref opens it, but no search finds it, since it repeats other items. */
  isHidden?: boolean
}

/** Strings stay as they are, with no escapes, so that a line of an edit is found by its text. */
const plain = (value: unknown, depth = 0): string =>
  typeof value === 'object' && value !== null && depth < 8
    ? Object.entries(value)
        .map(([key, inner]) => (Array.isArray(value) ? '' : `${key}: `) + plain(inner, depth + 1))
        .join('\n')
    : `${typeof value === 'object' ? null : value}`

export function itemOfCall(call: Call, at: string): Item {
  const input = `${plain(call.input)}\n\n${call.isError ? 'Error' : 'Output'}:\n`
  const isOurs = call.tool === RECALL_TOOL || /^command: carryover handoffs search [^\n;&]*\n/.test(input)
  return {
    ref: refOfCall(call.id),
    who: 'tool',
    about: describeCall(call),
    at,
    text: input + (isOurs ? '[An earlier answer of recall is not repeated. Ask again.]' : call.output),
    call: { id: call.id, outputAt: input.length },
    isHidden: isOurs,
  }
}

export const itemOfText = (who: Item['who'], text: string, at: string): Item => ({
  ref: refOfText(text),
  who,
  at,
  text,
})

export function itemsOf(exchange: Exchange & { at: string }): Item[] {
  const { text, at } = exchange
  // The ledger knows a pin by its text alone.
  const words = wordsIn([exchange]).map(({ text, about }) => ({
    ...itemOfText('user', PIN.exec(text)?.[2] ?? text, at),
    about,
  }))
  if (exchange.kind === 'reply') {
    const calls = exchange.calls.map((call) => itemOfCall(call, at))
    return [...(text ? [itemOfText('claude', text, at)] : []), ...calls, ...words]
  }
  // A handoff's message repeats its brief and the user's words, which are items of their own.
  if (exchange.kind === 'recap') return [{ ...itemOfText('brief', text, at), isHidden: Boolean(exchange.reference) }]
  const notices = (words.length > 0 ? [] : text.split(/(?=<task-notification>)|(?<=<\/task-notification>)/))
    .filter((part) => part.startsWith('<task-notification>'))
    .map((notice) => itemOfText(notice.includes('<result>') ? 'agent' : 'claude-code', notice, at))
  const parts = [...words, ...notices]
  return [...parts, { ...itemOfText('claude-code', text, at), isHidden: parts.length > 0 }]
}

/** The user's words, which a ledger keeps when their transcript is gone; and under its own ref, all of it. */
export function ledgerItems({ ledger, setting, createdAt }: Handoff, ref?: string): Item[] {
  if (ref === LEDGER_REF) {
    const whole = ledgerText(ledger, setting, Infinity)
    return [{ ref, who: 'ledger', at: createdAt, text: paragraphs(whole.firstPrompt, whole.ledger) }]
  }
  const words: Word[] = [{ text: ledger.firstPrompt ?? '', ref: ledger.firstPromptRef }, ...ledger.words]
  return words.map((word) => ({ ref: refOf(word), who: 'user', about: word.about, at: '', text: word.text }))
}
