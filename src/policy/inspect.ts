import { asUserSees, type Host } from '../../platforms/platform.ts'
import { isSwitchedOn } from '../product/options.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { commandOf, findClient } from './client.ts'
import type { Client, Findings, Login, Source } from './diagnosis.ts'
import { guardOf } from './guard.ts'
import { policyKeys } from './in-force.ts'
import { enablesPlugin } from './install-status.ts'
import {
  askLogin,
  GATEWAY_LOGIN,
  GATEWAY_PLACE,
  GATEWAY_TOKEN_LOGIN,
  hasClientRun,
  UNASKED_LOGIN,
  UNKNOWN_LOGIN,
} from './login.ts'
import { userSettingsFile } from './places.ts'
import { hasPolicy, rank } from './ranking.ts'
import { describeBadFile, readLayer } from './read-layer.ts'
import { asObject, mergeSettings, type Settings } from './settings.ts'
import { gatherSources, SERVER_PLACE, sourceOf } from './sources.ts'

/** What the caller knows already, so that no program is run to learn it. */
export interface Known {
  client?: Client
  login?: Login
  /** The policy as a running client reports it. It can come from a source that leaves nothing on disk. */
  policy?: Settings
  /** Saves the time that asking takes, where a local policy enables this plugin whatever the login is. */
  skipsLoginFor?: PluginSpec
}

const PROVIDER_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY']

function talksToAnthropic(env: Settings): boolean {
  const isUsualUrl = /^(?:https?:\/\/api\.anthropic\.com(?:[:/].*)?)?$/i.test(String(env.ANTHROPIC_BASE_URL ?? ''))
  return isUsualUrl && !PROVIDER_SWITCHES.some((name) => isSwitchedOn(env[name]))
}

/** `claude auth status` tells no such token from a sign-in, which the token overrules. */
const hasGatewayToken = (env: Settings): boolean =>
  isSwitchedOn(env.CLAUDE_CODE_USE_GATEWAY) && Boolean(env.ANTHROPIC_BASE_URL && env.ANTHROPIC_AUTH_TOKEN)

/** The cached server-managed settings. A gateway serves them from its own address. */
function served(cache: Source, login: Login): Source {
  if (login !== GATEWAY_LOGIN) return cache
  const layers = cache.layers.map((layer) => ({ ...layer, place: GATEWAY_PLACE }))
  return sourceOf('server', GATEWAY_PLACE, layers)
}

async function clientAndLogin(host: Host, known: Known): Promise<{ client: Client; login: Login }> {
  if (host.isImage || known.login)
    return { client: known.client ?? (await findClient(host)), login: known.login ?? UNKNOWN_LOGIN }
  const hasRun = await hasClientRun(host)
  // Asking is the slowest step, so it starts before the client is found, in the hope that it is on the PATH.
  const [login, client] = await Promise.all([askLogin(host, 'claude', hasRun), known.client ?? findClient(host)])
  const command = commandOf(client)
  return { client, login: command && command !== 'claude' ? await askLogin(host, command, hasRun) : login }
}

/** The source behind a reported policy that has a key which no source on this machine has. */
function unlistedSource(reported: Settings, sources: Source[]): Source[] {
  const local = mergeSettings(sources.map(({ settings }) => settings))
  const hasNewKey = policyKeys(reported).some((key) => !(key in local))
  if (!hasNewKey || local.policyHelper) return []
  return [sourceOf('server', 'the server-managed settings', [{ place: SERVER_PLACE, settings: reported }])]
}

function unknownsOf({ host, client, login, helperPlace }: Omit<Findings, 'guard' | 'unknowns'>): string[] {
  const helper = helperPlace
    ? [`The policyHelper in ${helperPlace} replaces the policy. It is never run here, so its policy is unknown.`]
    : []
  if (host.isImage)
    return [...helper, "No program is run in an image, so its login and Claude Code's version are unknown."]
  const onLogin: Partial<Record<Login['kind'], string>> = {
    unknown: 'The login is unknown. A Team or Enterprise login needs the managed install.',
    'unknown-plan': "The plan of this claude.ai login is unknown. A Team or Enterprise plan needs an admin's install.",
  }
  const version = client.state === 'unknown' ? ["Claude Code's version is unknown."] : []
  return [...helper, ...version, ...(onLogin[login.kind] ? [String(onLogin[login.kind])] : [])]
}

/** Reads the machine. It writes nothing, and opens no file that holds a credential. */
export async function inspect(host: Host, known: Known = {}): Promise<Findings> {
  const place = userSettingsFile(host)
  const [gathered, own] = await Promise.all([gatherSources(host), readLayer(asUserSees(host), place)])
  const { server, local, folder, broken, unreadable, unseen } = gathered
  const locally = rank(local)
  const isNeedless =
    known.skipsLoginFor && enablesPlugin(known.skipsLoginFor, locally.policy) && !(server && hasPolicy(server))
  // `claude auth status` would run the policy helper.
  const given = isNeedless || locally.helperPlace ? { login: UNASKED_LOGIN, ...known } : known
  const { client, login: told } = await clientAndLogin(host, given)
  const userSettings = { place, settings: own.layer?.settings ?? {}, fault: own.broken ?? own.unreadable }
  const env = { ...host.env, ...asObject(userSettings.settings.env), ...asObject(locally.policy.env) }
  const login = told === GATEWAY_LOGIN && hasGatewayToken(env) ? GATEWAY_TOKEN_LOGIN : told
  const isServed = login === GATEWAY_LOGIN || (login.getsServerPolicy && talksToAnthropic(env))
  const onMachine = isServed && server ? [served(server, login), ...local] : local
  const evidence = {
    host,
    client,
    login,
    ...rank([...unlistedSource(known.policy ?? {}, onMachine), ...onMachine]),
    serverCache: isServed ? (server ? 'found' : 'missing') : 'unused',
    managedFiles: folder.readings.flatMap(({ layer }) => layer ?? []),
    dropIns: folder.dropIns,
    hasManagedMcp: folder.hasManagedMcp,
    broken,
    unreadable,
    unseen,
    userSettings,
  } satisfies Partial<Findings>
  const notSeen = unseen.map((one) => `${describeBadFile(one)}. A policy there would hide the managed files.`)
  return { ...evidence, guard: guardOf(evidence), unknowns: [...notSeen, ...unknownsOf(evidence)] }
}
