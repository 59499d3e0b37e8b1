import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fail, type Reply, say } from './replies.ts'
import { type Asker, type Request, refusalOf, requestOf } from './requests.ts'

/** A reply, or a function that chooses one. */
export type Line = Reply | ((request: Request) => Reply)

export const BRIEF = '## Goal\nThe scripted goal.\n\n## Next step\nThe scripted next step.'
export const SUMMARY = 'The scripted built-in summary.'

/** The Messages API, answering from a script and refusing what the real one refuses. */
export class ScriptedApi {
  readonly requests: Request[] = []
  readonly refusals: string[] = []
  /** What each asker is told once its script has run out. */
  readonly usual: Record<Asker, Line> = {
    main: say('Done.'),
    subagent: say('Subagent done.'),
    fork: say(BRIEF),
    haiku: say(BRIEF),
    summary: say(`<summary>${SUMMARY}</summary>`),
    chore: say('Chore'),
  }
  windowOf = (model: string): number => (model.includes('haiku') ? 200_000 : 1_000_000)
  readonly #scripts: Partial<Record<Asker, Line[]>> = {}
  readonly #server = createServer((incoming, response) => {
    this.#answer(incoming, response).catch(() => response.destroy())
  })

  /** Adds to what the main thread is told, one line a request. */
  story(...lines: Line[]): void {
    this.script('main', ...lines)
  }

  script(asker: Asker, ...lines: Line[]): void {
    this.#scripts[asker] = [...(this.#scripts[asker] ?? []), ...lines]
  }

  from(asker: Asker): Request[] {
    return this.requests.filter((request) => request.asker === asker)
  }

  /** The main thread's latest request. */
  get last(): Request {
    const request = this.from('main').at(-1)
    if (!request) throw new Error('The main thread has made no request.')
    return request
  }

  async listen(socket: string): Promise<void> {
    await once(this.#server.listen(socket), 'listening')
  }

  close(): void {
    this.#server.closeAllConnections()
    this.#server.close()
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await readText(incoming)
    const path = incoming.url?.split('?')[0]
    if (path === '/v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: requestOf(raw).tokens })
    if (path !== '/v1/messages') return sendJson(response, 404, {})
    const request = requestOf(raw)
    const reply = this.#replyTo(request)
    if (reply.after) await (typeof reply.after === 'number' ? sleep(reply.after) : reply.after)
    request.answeredAt = performance.now()
    if (!reply.error) return sendMessage(response, request, reply)
    const { status, message } = reply.error
    sendJson(response, status, {
      type: 'error',
      error: { type: status < 500 ? 'invalid_request_error' : 'api_error', message },
    })
  }

  #replyTo(request: Request): Reply {
    this.requests.push(request)
    const refusal = refusalOf(request, this.windowOf(request.body.model))
    if (refusal) {
      this.refusals.push(refusal)
      return fail(400, refusal)
    }
    const line = this.#scripts[request.asker]?.shift() ?? this.usual[request.asker]
    return typeof line === 'function' ? line(request) : line
  }
}

function sendJson(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' })
  response.end(JSON.stringify(value))
}

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`

async function sendMessage(response: ServerResponse, { body, tokens }: Request, reply: Reply): Promise<void> {
  const content = reply.blocks.map((block) => (block.type === 'text' ? block : { ...block, id: newId('toolu') }))
  const stop_reason = content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn'
  const usage = { input_tokens: reply.tokens ?? tokens, output_tokens: Math.ceil(JSON.stringify(content).length / 4) }
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, usage }
  if (!body.stream) {
    sendJson(response, 200, { ...message, content, stop_reason })
    return
  }
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === 'text'
          ? [{ text: '' }, { type: 'text_delta', text: block.text }]
          : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]
    }),
  ]
  const ending = [{ type: 'message_delta', delta: { stop_reason }, usage }, { type: 'message_stop' }]
  const wire = (some: { type: string }[]) =>
    some.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(wire(events))
  if (reply.lingers) await sleep(reply.lingers)
  response.end(wire(ending))
}
