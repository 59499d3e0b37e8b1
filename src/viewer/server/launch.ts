import { spawn, spawnSync } from 'node:child_process'
import { request } from 'node:http'
import { isIPv4 } from 'node:net'
import { parse } from 'node:path'
import { fileURLToPath } from 'node:url'
import { nodeFiles, touch } from '../../../platforms/node/files.ts'
import { readJson } from '../../store/json.ts'
import { type Launch, newToken, type ServerState, serverFile } from '../links.ts'
import { type Address, addressOf, CHALLENGE_HEADER, PROOF_HEADER, proofOf } from './address.ts'

const PATIENCE_MS = 3000

function tailscaleHost(): string {
  const { status, stdout } = spawnSync('tailscale', ['ip', '-4'], {
    encoding: 'utf8',
    timeout: PATIENCE_MS,
    windowsHide: true,
  })
  const host = status === 0 ? (stdout.trim().split(/\s/)[0] ?? '') : ''
  return isIPv4(host) ? host : '127.0.0.1'
}

/** Whether our server answers there. Asking also tells it that a conversation still wants it. */
async function isServing({ localHost, port, url }: Address, stateFile: string): Promise<boolean> {
  const challenge = newToken()
  const headers = { host: url.host, [CHALLENGE_HEADER]: challenge }
  const proof = await new Promise((resolve) => {
    request({ host: localHost, port, method: 'HEAD', headers, agent: false, signal: AbortSignal.timeout(PATIENCE_MS) })
      .on('response', (response) => resolve(response.destroy().headers[PROOF_HEADER]))
      .on('error', () => resolve(undefined))
      .end()
  })
  const { key, pid, serves = 1 } = (await readJson<ServerState>({ files: nodeFiles }, stateFile)) ?? {}
  if (!key || proof !== proofOf(key, challenge)) return false
  // It has just shown that it is ours, and it cannot read what is stored now.
  if (serves < 2 && pid) {
    process.kill(pid)
    return false
  }
  await touch(stateFile)
  return true
}

/** Starts the server, apart from this process and from the conversation's variables. Gives `ready`, or an error's code. */
function start(args: string[]): Promise<string> {
  const child = spawn(process.execPath, [fileURLToPath(import.meta.url), 'serve', ...args], {
    cwd: parse(process.execPath).root,
    env: {},
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  child.unref()
  return new Promise<string>((resolve) => {
    child.stdout.once('data', (word) => resolve(String(word))).once('close', () => resolve('it ended at once'))
  }).finally(() => child.stdout.destroy())
}

/** Makes sure that one server is running at the address. */
export async function launch(configFolder: string, option: string, idleSeconds: string): Promise<Launch> {
  const wanted = option.replace(/^tailscale(?=:)/i, tailscaleHost)
  if (!URL.canParse(`http://${wanted}`)) return { failure: `${wanted} is not an address` }
  const address = addressOf(wanted)
  const { origin, host } = address.url
  const stateFile = serverFile(configFolder, host)
  if (await isServing(address, stateFile)) return { origin }
  const outcome = await start([configFolder, wanted, idleSeconds])
  // Another conversation may have started it in the same moment.
  if (outcome === 'ready' || (await isServing(address, stateFile))) return { origin }
  if (outcome === 'EADDRINUSE') return { failure: `another program has port ${address.port}` }
  return { failure: `it cannot listen on ${wanted} (${outcome})` }
}
