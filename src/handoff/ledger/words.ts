import { type Call, describeCall, type Exchange, recordIn, stringIn } from '../conversation/exchange.ts'
import { oneLine } from '../markdown.ts'
import { clip, fairCap, tokensOf } from '../tokens.ts'
import { latestOfEach, type Word } from './ledger.ts'

/** The most that a stored ledger holds of the user's words. The client reads no file over 4 MiB. */
const MOST_STORED_TOKENS = 300_000

const REJECTION =
  /^(?:The user doesn't want to|Permission for this tool use was denied)[\s\S]*?the user said:\s([\s\S]+)/
const APPENDED_BY_CLIENT = /\n\n(?:Note: The user's next message may|<system-reminder>)[\s\S]*$/
const ANSWER = /"([^"]+)"="([\s\S]*?)"(?=, "|\.| user notes| selected|$)/g

function answersTo(call: Call): Word[] {
  const recorded = Object.entries(recordIn(call.record.answers))
  const answers =
    recorded.length > 0 ? recorded : [...call.output.matchAll(ANSWER)].map(([, q = '', a]) => [q, a] as const)
  return answers.map(([question, answer]) => {
    const notes = stringIn(recordIn(recordIn(call.record.annotations)[question]).notes)
    return { text: notes ? `${answer}\n${notes}` : String(answer), about: `Answering "${oneLine(question, 300)}"` }
  })
}

function wordsInResult(call: Call): Word[] {
  if (!call.isError) return call.tool === 'AskUserQuestion' ? answersTo(call) : []
  const reason = REJECTION.exec(call.output)?.[1]?.replace(APPENDED_BY_CLIENT, '').trim()
  return reason ? [{ text: reason, about: `Rejecting ${describeCall(call)}` }] : []
}

/** Everything in the exchanges that the user typed. */
export const wordsIn = (exchanges: readonly Exchange[]): Word[] =>
  exchanges.flatMap((exchange) => {
    if (exchange.kind === 'reply') return exchange.calls.flatMap(wordsInResult)
    return exchange.kind === 'user' && exchange.typed ? [{ text: exchange.typed }] : []
  })

/** The words with each repetition counted once, and the longest pastes clipped where the whole is too large to store. */
export function storable(words: readonly Word[]): Word[] {
  const distinct = latestOfEach(words, ({ about, text }) => `${about}\n${text}`)
  const cap = fairCap(
    distinct.map(({ text }) => tokensOf(text)),
    MOST_STORED_TOKENS,
  )
  return distinct.map((word) => ({ ...word, text: clip(word.text, cap) }))
}
