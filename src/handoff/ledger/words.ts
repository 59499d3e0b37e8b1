// What the user said, and what they said it to.
import {
  type Call,
  describeCall,
  type Exchange,
  isReply,
  isRequest,
  recordIn,
  stringIn,
} from '../conversation/exchange.ts'
import { refOfCall, refOfText } from '../ref.ts'
import { clip, fairCap, tokensOf } from '../tokens.ts'
import { type Ledger, latestOfEach, startOf, type Word } from './ledger.ts'
import { pinsAfter, refOf } from './pins.ts'

/** The most that a stored ledger holds of the user's words. The client reads no file over 4 MiB. */
const MOST_STORED_TOKENS = 480_000
const FIRST_PROMPT_TOKENS = 160_000
/** In characters. A reply this short needs its question; one this bare needs what it follows, question or not. */
const SHORT_REPLY = 80
const BARE_REPLY = 20
const QUESTION_CHARACTERS = 240
const LAST_REPLY_CHARACTERS = 2000

const REJECTION =
  /^(?:The user doesn't want to|Permission for this tool use was denied)[\s\S]*?the user said:\s([\s\S]+)/
const APPENDED_BY_CLIENT = /\n\n(?:Note: The user's next message may|<system-reminder>)[\s\S]*$/
const ANSWER = /"([^"]+)"="([\s\S]*?)"(?=, "|\.| user notes| selected|$)/g
/** Where the user leaves the questions to talk about them, the client words the rejection and lists what they chose. */
const EARLY_ANSWER = /^ *- "(.+)"\n +Answer: (.+)/gm
const QUESTION_MARK = /[?？؟]/
/** The "2" of "let's do 2 for now". */
const CHOICE = /(?:^|\s)([A-F1-9]|^[a-f])\b/

function answersTo({ id, output, record, isError }: Call): Word[] {
  const recorded = Object.entries(recordIn(record.answers))
  const written = [...output.matchAll(isError ? EARLY_ANSWER : ANSWER)].map(([, q = '', a]) => [q, a] as const)
  return (recorded.length > 0 ? recorded : written).map(([question, answer]) => {
    // Some clients record a typed answer as its own note too.
    const notes = stringIn(recordIn(recordIn(record.annotations)[question]).notes).trim()
    const text = latestOfEach([String(answer).trim(), notes].filter(Boolean)).join('\n')
    return { text, about: `Answering "${startOf(question, 300, refOfCall(id))}"` }
  })
}

/** A server's error can be word for word a rejection. Only the transcript records which of the two it was. */
export const isInDoubt = ({ tool, isError, output }: Call): boolean =>
  isError && /mcp/i.test(tool) && REJECTION.test(output)

/** The user's answers in a call's result, or their reason for rejecting the call. */
export function wordsInResult(call: Call): Word[] {
  if (call.tool === 'AskUserQuestion' && (!call.isError || /wants to clarify|Questions asked/.test(call.output)))
    return answersTo(call)
  if (!call.isError) return []
  const reason = isInDoubt(call) ? stringIn(call.record.userFeedback) : REJECTION.exec(call.output)?.[1]
  const text = reason?.replace(APPENDED_BY_CLIENT, '').trim()
  return text ? [{ text, about: `Rejecting ${describeCall(call)}` }] : []
}

const endOf = (text: string, length: number): string =>
  text.length > length ? text.slice(-length).replace(/^(?:\S{0,30}\s|[\udc00-\udfff])/, '') : text

/** For a short reply: the end of what Claude had said, and the option that the reply picks. */
function askedBefore(typed: string, reply: Ledger['lastReply']): string | undefined {
  if (!reply || typed.length > SHORT_REPLY || typed.startsWith('/')) return undefined
  const end = endOf(reply.text, QUESTION_CHARACTERS)
  const choice = CHOICE.exec(typed)?.[1]
  const option = choice && reply.text.match(new RegExp(`^\\W*(?:\\w+ )?${choice}[.):].{0,120}`, 'gimu'))?.at(-1)
  const isAnswer = QUESTION_MARK.test(end) && !QUESTION_MARK.test(typed.slice(-1))
  if (!option && !isAnswer && typed.length > BARE_REPLY) return undefined
  const cut = end === reply.text ? '' : `[… cut; ref ${reply.ref}] `
  return `After Claude said "${`${option && !end.includes(option) ? `${option} ` : ''}${cut}${end}`.replace(/\s+/g, ' ')}"`
}

/** What a reply leaves for the user to answer. One that goes on with a call leaves nothing. */
const leftOpenBy = (exchange: Exchange | undefined): Ledger['lastReply'] =>
  exchange && isReply(exchange) && exchange.calls.length === 0
    ? { text: endOf(exchange.text, LAST_REPLY_CHARACTERS), ref: refOfText(exchange.text) }
    : undefined

/** Everything in the exchanges that the user typed. `lastReply` is the one before them. */
export function wordsIn(exchanges: readonly Exchange[], lastReply?: Ledger['lastReply']): Word[] {
  let open = lastReply
  return exchanges.flatMap((exchange, index): Word[] => {
    if (isReply(exchange)) {
      open = leftOpenBy(exchange)
      return exchange.calls.flatMap(wordsInResult)
    }
    if (exchange.kind !== 'user' || !exchange.typed) return []
    const { typed: text, isRequest } = exchange
    if (!isRequest) return [{ text }]
    const about = askedBefore(text, open)
    const next = exchanges[index + 1]
    open = undefined
    const isRemark = next && isReply(next) && next.calls.length === 0 && !QUESTION_MARK.test(text)
    return [{ text, ...(about && { about }), ...(isRemark && { isRemark }) }]
  })
}

/** The client gives a pasted image's path in a row of its own, after the message. */
function imagesIn(exchanges: readonly Exchange[]): Ledger['images'] {
  let typed = ''
  return exchanges.flatMap((turn) => {
    if (turn.kind !== 'user') return []
    typed = turn.typed ?? typed
    const found = turn.typed
      ? []
      : [...turn.text.matchAll(/\[Image:? source: (.{1,1000}?)(?:, original [^\]]{0,200})?\](?=$|\[)/gm)]
    return found.map(([, path = '']) => ({ path, ref: refOfText(typed) }))
  })
}

function clipped(word: Word, tokens: number): Word {
  if (tokensOf(word.text) <= tokens) return word
  return { ...word, text: clip(word.text, tokens, refOf(word)), ref: refOf(word) }
}

/** The user's side of the ledger. A repeated message counts once, and pastes too large to store are clipped. */
export function wordsAfter(before: Ledger, exchanges: readonly Exchange[]): Partial<Ledger> {
  const request = exchanges.find(isRequest)
  // After a compaction whose transcript is gone, no later prompt may pass for the first.
  const isLost = exchanges[0]?.kind === 'recap'
  const text = before.firstPrompt ?? (isLost ? '' : request?.kind === 'user' ? request.typed : undefined)
  const first: Word = { text: text ?? '', ref: before.firstPromptRef }
  const said = wordsIn(exchanges, before.lastReply)

  const { words, pins, retracted } = pinsAfter({ ...before, words: [first, ...before.words] }, said)
  const firstPrompt = words[0] === first ? clipped(first, FIRST_PROMPT_TOKENS) : { text: '' }
  const distinct = latestOfEach(
    words.filter((word) => word !== first && (word.about || word.text !== text || words[0] !== first)),
    ({ about, text }) => `${about}\n${text}`,
  )
  const sizes = distinct.map((word) => tokensOf(word.text))
  const cap = fairCap(sizes, MOST_STORED_TOKENS)
  const last = exchanges.findLast((exchange) => isReply(exchange) || isRequest(exchange))
  return {
    firstPrompt: text && firstPrompt.text,
    firstPromptRef: firstPrompt.ref,
    words: distinct.map((word) => clipped(word, cap)),
    pins,
    retracted,
    images: latestOfEach([...before.images, ...imagesIn(exchanges)], ({ path, ref }) => ref + path),
    lastReply: last ? leftOpenBy(last) : before.lastReply,
  }
}
