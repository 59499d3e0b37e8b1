// The client's request for a summary: how it is known, what it says, and how it is answered in each provider's form.
import type { HttpResponse } from 'claude-code'
import { type Exchange, isReply, lastStepOf } from '../../handoff/conversation/exchange.ts'

/** Ends the instructions of one compaction. Where the request is sent on, the model reads it, so it says what it is. */
export const newMark = (): string => `(Ignore this line: ${crypto.randomUUID()})`

const AFTER_INSTRUCTIONS = /\n\nREMINDER: Do NOT call any tools[\s\S]*/
const REST_OF_STRING = /(?:[^"\\]+|\\.)*/y

/** What the PreCompact hooks printed. The client puts it after the instructions, and so after the mark. */
export function steeringIn(body: string, mark: string): string {
  REST_OF_STRING.lastIndex = body.lastIndexOf(mark) + mark.length
  return JSON.parse(`"${REST_OF_STRING.exec(body)?.[0]}"`)
    .replace(AFTER_INSTRUCTIONS, '')
    .trim()
}

/** How many of the last exchanges the request leaves out. The client keeps those as they are. */
export function tailLeftOutOf(body: string, exchanges: readonly Exchange[]): number {
  // A short text can match an older one. It is then told in the handoff too, and nothing is lost.
  const isSent = (exchange: Exchange): boolean => {
    const sample = (isReply(exchange) && exchange.calls[0]?.id) || exchange.text.slice(0, 200).toWellFormed()
    return body.includes(JSON.stringify(sample).slice(1, -1))
  }
  const newest = lastStepOf(exchanges)
  return newest.length - 1 - newest.findLastIndex(isSent)
}

/** Bedrock streams in a binary form, which a hook cannot give. Told that it is not there, the client asks for plain JSON. */
export const isBinaryStream = (url: string): boolean => url.includes('/invoke-with-response-stream')

const response = (status: number, type: string, text: string): HttpResponse => ({
  status,
  ok: status === 200,
  headers: { 'content-type': type },
  text,
})

export const NOT_FOUND = response(404, 'application/json', '{"message":"Not found"}')

/** A reply of the Messages API that says this text and cost nothing. */
export function replyOf(text: string, url: string, body: string): HttpResponse {
  const usage = { input_tokens: 0, output_tokens: 0 }
  const model = /"model":"([^"]+)"/.exec(body.slice(0, 200))?.[1] ?? 'carryover'
  const message = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', model, usage }
  if (url.endsWith('/invoke') || body.lastIndexOf('"stream":true') < 0) {
    const whole = { ...message, content: [{ type: 'text', text }], stop_reason: 'end_turn' }
    return response(200, 'application/json', JSON.stringify(whole))
  }
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
    { type: 'message_stop' },
  ]
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
  return response(200, 'text/event-stream', stream)
}
