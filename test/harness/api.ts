import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { fail, type Reply, say } from './replies.ts'
import { type Asker, type Request, refusalOf, requestOf } from './requests.ts'
import { sendJson, sendMessage, waitFor } from './wire.ts'

/** A reply, or a function that chooses one. */
export type Line = Reply | ((request: Request) => Reply)

export const BRIEF = '## Goal\nThe scripted goal.\n\n## Next step\nThe scripted next step.'
export const SUMMARY = 'The scripted built-in summary.'

/** The Anthropic API, a gateway or Foundry; Vertex; Bedrock. */
const MESSAGES = /\/v1\/messages$|:(?:streamR|r)awPredict$|\/invoke(?:-with-response-stream)?$/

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
    const path = decodeURIComponent(incoming.url?.split('?')[0] ?? '')
    if (/count.tokens/.test(path)) return sendJson(response, 200, { input_tokens: requestOf(raw, path).tokens })
    if (!MESSAGES.test(path)) return sendJson(response, 404, {})
    const request = requestOf(raw, path)
    const reply = this.#replyTo(request)
    if (reply.after) await waitFor(reply.after)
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
