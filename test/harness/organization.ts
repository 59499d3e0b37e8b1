// An organization for the real client: a made-up login, and an admin console on the sandbox's own loopback.
import type { Outcome, RunOptions, Sandbox } from './sandbox.ts'

/** Gives the user a made-up claude.ai login, and the options under which the client uses it. */
export function logIn(box: Sandbox, plan: 'team' | 'enterprise' | 'pro' | 'max' | null): RunOptions {
  const scopes = ['user:inference', 'user:profile']
  const claudeAiOauth = {
    accessToken: 'made-up',
    refreshToken: 'made-up',
    expiresAt: 4e12,
    scopes,
    subscriptionType: plan,
  }
  box.write('~/.claude/.credentials.json', { claudeAiOauth }, 0o600)
  return { env: { ANTHROPIC_API_KEY: undefined } }
}

// A proxy that answers for the API's name itself, for as long as the command after it runs.
const CONSOLE = `
const { readFileSync } = require('node:fs')
const tls = { key: readFileSync('/tmp/console.key'), cert: readFileSync('/tmp/console.pem') }
const api = require('node:https').createServer(tls, (request, response) => {
  if (request.url.startsWith('/v1/messages')) {
    const { url: path, method, headers } = request
    const answer = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))
    return request.pipe(require('node:http').request({ host: '127.0.0.1', port: 8787, path, method, headers }, answer))
  }
  const isSettings = request.url.startsWith('/api/claude_code/settings')
  response.writeHead(isSettings ? 200 : 404, { 'content-type': 'application/json' })
  response.end(isSettings ? readFileSync('/bench/console.json') : '{}')
})
require('node:http')
  .createServer()
  .on('connect', (_request, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\\r\\n\\r\\n')
    api.emit('connection', socket)
  })
  .listen(8788, '127.0.0.1', () => {
    const [program, ...args] = process.argv.slice(2)
    require('node:child_process').spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1))
  })
`

const CERTIFICATE = `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -config /dev/null \
  -keyout /tmp/console.key -out /tmp/console.pem -subj /CN=console -addext subjectAltName=DNS:api.anthropic.com`

type Runner = (command: string[], options?: RunOptions) => Promise<Outcome>

/** Serves these server-managed settings to the commands run through the returned function. Needs openssl. */
export async function serverPolicy(box: Sandbox, settings: object): Promise<Runner> {
  box.write('/bench/console.cjs', CONSOLE)
  box.write('/bench/console.json', { uuid: 'policy', checksum: JSON.stringify(settings), settings })
  box.write('/etc/hosts', '127.0.0.1 localhost api.anthropic.com\n')
  const { code, stderr } = await box.sh(CERTIFICATE)
  if (code !== 0) throw new Error(stderr)
  const env = {
    ANTHROPIC_BASE_URL: undefined,
    HTTPS_PROXY: 'http://127.0.0.1:8788',
    NODE_EXTRA_CA_CERTS: '/tmp/console.pem',
  }
  return (command, options) =>
    box.run(['/opt/runtime/node', '/bench/console.cjs', ...command], { ...options, env: { ...env, ...options?.env } })
}
