// A scripted reply as each provider sends it.
import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { crc32 } from 'node:zlib'
import type { Reply, ReplyBlock } from './replies.ts'
import type { Request } from './requests.ts'

type Event = { type: string }

export const waitFor = (what: number | Promise<unknown>) => (typeof what === 'number' ? sleep(what) : what)

export function sendJson(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' })
  response.end(JSON.stringify(value))
}

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`

const asServerEvent = (event: Event) => Buffer.from(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

const withChecksum = (...parts: Buffer[]) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))])

/** One frame of Amazon's binary event stream. */
function asFrame(event: Event): Buffer {
  const fields = { ':event-type': 'chunk', ':content-type': 'application/json', ':message-type': 'event' }
  const headers = Buffer.from(
    Object.entries(fields).flatMap(([name, value]) => [
      ...[name.length, ...Buffer.from(name)],
      ...[7, 0, value.length, ...Buffer.from(value)],
    ]),
  )
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') }))
  return withChecksum(withChecksum(word(headers.length + payload.length + 16), word(headers.length)), headers, payload)
}

/** A block as it opens, and the deltas that fill it. */
function piecesOf(block: ReplyBlock): [object, ...object[]] {
  if (block.type === 'text') return [{ text: '' }, { type: 'text_delta', text: block.text }]
  if (block.type === 'tool_use')
    return [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
  const { thinking, signature } = block
  return [
    { thinking: '', signature: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ]
}

export async function sendMessage(response: ServerResponse, request: Request, reply: Reply): Promise<void> {
  const { path, body, tokens } = request
  const content = reply.blocks.map((block) => (block.type === 'tool_use' ? { ...block, id: newId('toolu') } : block))
  const stop_reason = reply.stop ?? (content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn')
  const written = reply.stop === 'max_tokens' ? body.max_tokens : Math.ceil(JSON.stringify(content).length / 4)
  const read = reply.isCached ? 'cache_creation_input_tokens' : 'input_tokens'
  const usage = { input_tokens: 0, [read]: reply.tokens ?? tokens, output_tokens: written }
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, usage }
  const isBinary = path.endsWith('/invoke-with-response-stream')
  if (!body.stream && !isBinary) return sendJson(response, 200, { ...message, content, stop_reason })
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [empty, ...deltas] = piecesOf(block)
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]
    }),
  ]
  const ending = [{ type: 'message_delta', delta: { stop_reason }, usage }, { type: 'message_stop' }]
  const wire = (some: Event[]) => Buffer.concat(some.map(isBinary ? asFrame : asServerEvent))
  const type = isBinary ? 'application/vnd.amazon.eventstream' : 'text/event-stream'
  response.writeHead(200, { 'content-type': type }).write(wire(events))
  if (reply.lingers) await waitFor(reply.lingers)
  response.end(wire(ending))
}
