import type { Host } from '../../platforms/platform.ts'
import type { Login } from './diagnosis.ts'
import { parseSettings } from './parse.ts'
import { clientStateFile } from './places.ts'

export const UNKNOWN_LOGIN: Login = { kind: 'unknown', name: 'an unknown login', getsServerPolicy: true }

export const UNASKED_LOGIN: Login = { ...UNKNOWN_LOGIN, name: 'a login that was not looked up' }

export const GATEWAY_LOGIN: Login = { kind: 'key', name: 'a Claude apps gateway', getsServerPolicy: true }

export const GATEWAY_TOKEN_LOGIN: Login = { kind: 'key', name: 'a token for a gateway', getsServerPolicy: false }

export const GATEWAY_PLACE = 'the managed settings that the Claude apps gateway serves'

const PLANS: Record<string, Login> = {
  team: { kind: 'organization', name: 'a Team login', getsServerPolicy: true },
  enterprise: { kind: 'organization', name: 'an Enterprise login', getsServerPolicy: true },
  pro: { kind: 'personal', name: 'a Pro login', getsServerPolicy: false },
  max: { kind: 'personal', name: 'a Max login', getsServerPolicy: false },
}

/** The login that `claude auth status` printed. Nothing that names the account is kept. */
export function loginOf(status: string): Login {
  const parsed = parseSettings(status)
  if (!('settings' in parsed)) return UNKNOWN_LOGIN
  const { loggedIn, authMethod, apiProvider, apiKeySource, subscriptionType } = parsed.settings
  if (loggedIn === false) return { kind: 'none', name: 'no login', getsServerPolicy: false }
  if (loggedIn !== true) return UNKNOWN_LOGIN
  if (apiProvider === 'gateway') return GATEWAY_LOGIN
  if (typeof apiProvider === 'string' && apiProvider !== 'firstParty') {
    return { kind: 'key', name: 'a cloud provider', getsServerPolicy: false }
  }
  const plan = Object.entries(PLANS).find(([name]) => name === subscriptionType)?.[1]
  if (plan) return plan
  if (authMethod === 'api_key' || authMethod === 'api_key_helper') {
    return { kind: 'key', name: 'an API key', getsServerPolicy: apiKeySource !== 'apiKeyHelper' }
  }
  return { kind: 'unknown-plan', name: 'a claude.ai login whose plan is unknown', getsServerPolicy: true }
}

/** Whether the client has ever run for this user. It only looks whether the files exist. */
export async function hasClientRun(host: Host): Promise<boolean> {
  const { machine, platform, configFolder } = host
  const files = [clientStateFile(host), platform.join(configFolder, '.credentials.json')]
  return (await Promise.all(files.map((file) => machine.stat(file).catch(() => true)))).some(Boolean)
}

export async function askLogin(host: Host, command: string, hasRun: boolean): Promise<Login> {
  // On its first run the client sets up its files, and a dry run must leave a new home as it was.
  const scratch = hasRun ? undefined : { variable: 'CLAUDE_CONFIG_DIR' }
  const outcome = await host.machine.run([command, 'auth', 'status'], {
    cwd: host.platform.neutralFolder,
    scratch,
  })
  return loginOf(outcome?.stdout ?? '')
}
