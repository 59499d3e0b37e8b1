import { sum, tokensOf } from '../tokens.ts'
import { type Exchange, isReply } from './exchange.ts'
import type { Row } from './rows.ts'

/** What the rows in the user's role add to the next request. */
export const tokensOfUserRows = (rows: readonly Row[]): number =>
  sum(
    rows
      .flatMap((row) => (row.role === 'user' ? [row, ...(row.toolResults ?? [])] : []))
      .map(({ text }) => tokensOf(text)),
  )

export const tokensOfExchanges = (exchanges: readonly Exchange[]): number =>
  sum(
    exchanges.flatMap((exchange) => [
      tokensOf(exchange.text),
      ...(isReply(exchange)
        ? exchange.calls.map(({ input, output }) => tokensOf(JSON.stringify(input)) + tokensOf(output))
        : []),
    ]),
  )

/** What no request has carried yet: the last reply's results, and everything after them. */
export function unmeasuredTokens(exchanges: readonly Exchange[]): number {
  const last = exchanges.findLastIndex(isReply)
  const reply = exchanges[last]
  const outputs = reply && isReply(reply) ? reply.calls.map(({ output }) => tokensOf(output)) : []
  return sum(outputs) + tokensOfExchanges(exchanges.slice(last + 1))
}

/** At most `most` of the values, evenly spaced, the last among them. */
export function thinned(values: readonly number[], most: number): number[] {
  const step = Math.ceil(values.length / most)
  return values.filter((_, index) => (values.length - 1 - index) % step === 0)
}
