// The built page server on a free loopback port, for a temporary config folder.
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type RequestListener, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { linkFile, writePointer } from '../../src/store/sessions.ts'
import { type Launch, newToken, serverFile } from '../../src/viewer/links.ts'
import type { Site } from './stored-handoffs.ts'

/** Some other program on a port of its own. */
export async function listenOnLoopback(listener?: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return { server, port: (server.address() as AddressInfo).port }
}

export async function freePort(): Promise<number> {
  const { server, port } = await listenOnLoopback()
  await once(server.close(), 'close')
  return port
}

export const serverState = (site: Site, origin: string) =>
  JSON.parse(readFileSync(serverFile(site.configFolder, new URL(origin).host), 'utf8'))

/** Runs the launcher as the plugin does, with nothing on the PATH but `path`. The server is ended with the test. */
export async function launch(
  site: Site,
  viewer: string,
  { idleSeconds = 60, path = '/nowhere' } = {},
): Promise<Launch> {
  const args = ['dist/plugin/viewer/server.mjs', 'launch', site.configFolder, viewer, String(idleSeconds)]
  const outcome: Launch = JSON.parse(
    (await execa(process.execPath, args, { env: { PATH: path }, extendEnv: false })).stdout,
  )
  if ('origin' in outcome) {
    const { pid } = serverState(site, outcome.origin)
    onTestFinished(() => void (isRunning(pid) && process.kill(pid)))
  }
  return outcome
}

/** Whether the page server with this id is still there, and not merely waiting to be reaped. */
export const isRunning = (pid: number): boolean =>
  spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).stdout.includes('server.mjs')

export async function tokenFor(site: Site, { reference }: { reference: string }): Promise<string> {
  const token = newToken()
  await writePointer(site, linkFile(site, token), { reference })
  return token
}

/** Sends the path as it is written, which `fetch` would tidy. */
export async function ask(
  origin: string,
  path: string,
  options: { method?: string; headers?: Record<string, string> } = {},
) {
  const [response] = (await once(request(origin, { path, agent: false, ...options }).end(), 'response')) as [
    IncomingMessage,
  ]
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}
