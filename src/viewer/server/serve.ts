import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { nodeFiles, ownText, touch } from '../../../platforms/node/files.ts'
import { newToken, type ServerState, serverFile } from '../links.ts'
import { addressOf, CHALLENGE_HEADER, PROOF_HEADER, proofOf } from './address.ts'
import { answerTo } from './answer.ts'

// The page's own policy narrows the styles to its one sheet. This one adds what a page cannot say of itself.
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; sandbox",
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
}

/** Serves handoff pages until, for `idleMs`, nobody has read one and no conversation has asked for the server. */
export function serve(configFolder: string, wanted: string, idleMs: number): void {
  const { host, port, url } = addressOf(wanted)
  const stateFile = serverFile(configFolder, url.host)
  const state: ServerState = { format: 1, serves: 2, key: newToken() }
  const save = (saved: ServerState): Promise<void> => nodeFiles.write(stateFile, JSON.stringify(saved))
  const template = ownText(new URL('page.html', import.meta.url))

  async function respond(
    { method, headers, url: path = '' }: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    // Under any other Host, a web page could have pointed its own name at this address.
    const isExpected = headers.host?.toLowerCase() === url.host && (method === 'GET' || method === 'HEAD')
    const answer = isExpected
      ? await answerTo({ files: nodeFiles, configFolder }, template, path).catch(() => undefined)
      : undefined
    const challenge = headers[CHALLENGE_HEADER]
    if (isExpected && challenge) response.setHeader(PROOF_HEADER, proofOf(state.key, String(challenge)))
    if (!answer) {
      response.writeHead(404, { ...HEADERS, 'content-type': 'text/plain' }).end('Not found.\n')
    } else if ('redirect' in answer) {
      response.writeHead(302, { ...HEADERS, location: answer.redirect }).end()
    } else {
      await touch(stateFile).catch(() => {})
      response.writeHead(200, { ...HEADERS, 'content-type': 'text/html; charset=utf-8' }).end(answer.page)
    }
  }

  async function endIfIdle(): Promise<void> {
    const askedAt = (await nodeFiles.stat(stateFile))?.modifiedAt
    if (askedAt === undefined) process.exit()
    if (Date.now() - askedAt < idleMs) return
    await save(state)
    process.exit()
  }

  createServer(respond)
    .once('error', (error: NodeJS.ErrnoException) => process.stdout.write(error.code ?? error.message))
    .listen(port, host, async () => {
      await save({ ...state, pid: process.pid })
      setInterval(endIfIdle, Math.min(idleMs / 4, 10_000))
      process.stdout.write('ready')
    })
}
