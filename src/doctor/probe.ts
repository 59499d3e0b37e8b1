import type { Exit } from '../../platforms/machine.ts'
import type { Host } from '../../platforms/platform.ts'
import { commandOf } from '../policy/client.ts'
import type { Client } from '../policy/diagnosis.ts'
import { isCarryover, type PluginSpec } from '../product/plugin.ts'
import {
  type ClientLog,
  compactionTaker,
  hooks,
  isListed,
  type LoadedMod,
  partingWords,
  reachedClient,
  readClientLog,
  skippedSetting,
} from './client-log.ts'

/** The other mods that could answer a compaction in Carryover's place. */
export interface Rivals {
  /** Those that hook the compaction, before the plugin or after it. */
  mods: string[]
  /** The one that kept a rehearsed compaction. */
  taker?: { id: string; isEarlier: boolean }
  /** Those that hear the client's summary request before the plugin does. No rehearsal gets that far. */
  onRequests: string[]
}

export interface Probe {
  /** `withheld`: the plugin loads, but the guard or another mod keeps from it what it hooks. */
  verdict: 'reaches' | 'withheld' | 'not-loaded' | 'unknown'
  /** A whole sentence. */
  detail: string
  /** Only a mod has one. */
  tier?: string
  isGuardSeated?: boolean
  rivals?: Rivals
  /** The client's words on a setting that it refused. */
  skippedSetting?: string
  /** The client's words on why it ended with an error. */
  startError?: string
}

type Verdict = Pick<Probe, 'verdict' | 'detail'>

const TIMEOUT_MS = 60_000

// Without `--setting-sources user`, the hooks of whatever project is at hand would run.
const FLAGS = '--no-session-persistence --setting-sources user --output-format stream-json --verbose --debug-to-stderr'

type Start = (words: string[], input?: string) => Promise<Exit | undefined>

const notLoaded = ({ complaint }: ClientLog): Verdict => ({
  verdict: 'not-loaded',
  detail: `Claude Code did not load the plugin${complaint ? `: ${complaint}` : '.'}`,
})

function judgeMod(log: ClientLog, plugin: PluginSpec): Verdict {
  const { plugin: mod, isGuardSeated } = log
  if (!mod) return notLoaded(log)
  const loaded = `Claude Code loads the plugin in the ${mod.tier} tier`
  if (isCarryover(plugin) && !hooks(mod, 'session.compact')) {
    return { verdict: 'withheld', detail: `${loaded}, but it does not hook compaction.` }
  }
  if (mod.tier !== 'user' || isGuardSeated === false || plugin.guardedEvents.length === 0) {
    const effect = isCarryover(plugin) ? 'compaction reaches it' : 'the guard withholds none of its hooks'
    return { verdict: 'reaches', detail: `${loaded}, and ${effect}.` }
  }
  return isGuardSeated
    ? { verdict: 'withheld', detail: `${loaded}, where the guard withholds ${plugin.guardedHooks}.` }
    : { verdict: 'unknown', detail: `${loaded}, but did not say whether the guard is seated.` }
}

/** Compacts a conversation that holds only `/cost`. That is too little to summarize, so no model is asked. */
async function rehearsalLog(start: Start): Promise<string> {
  const line = (content: string): string => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`
  return (await start(['--input-format', 'stream-json'], line('/cost') + line('/compact')))?.stderr ?? ''
}

async function followRivals(start: Start, { earlierMods, laterMods }: ClientLog): Promise<Partial<Probe>> {
  const idsOf = (mods: LoadedMod[], event: string): string[] =>
    mods.filter((mod) => hooks(mod, event)).map(({ id }) => id)
  const [earlier, later] = [idsOf(earlierMods, 'session.compact'), idsOf(laterMods, 'session.compact')]
  const rivals = { mods: [...earlier, ...later], onRequests: idsOf(earlierMods, 'http.fetch') }
  if (rivals.mods.length === 0) return { rivals }
  const log = await rehearsalLog(start)
  const name = compactionTaker(log)
  const id = rivals.mods.find((mod) => mod.startsWith(`${name}@`))
  if (id) {
    const taker = { id, isEarlier: earlier.includes(id) }
    const detail = `The mod ${name} ${taker.isEarlier ? 'takes the compaction first' : "answers the compaction in the plugin's place"}.`
    return { rivals: { ...rivals, taker }, verdict: 'withheld', detail }
  }
  // Carryover 0.1.0 answers a rehearsal itself.
  if (reachedClient(log) || (name && later.length === 0)) return { rivals }
  const detail = `Whether ${rivals.mods.join(' and ')} would pass the compaction on is unknown.`
  return { rivals, verdict: 'unknown', detail }
}

/** Starts the real client as the real user, and reads from its log what the plugin gets. No model is asked. */
export async function probe(host: Host, client: Client, plugin: PluginSpec, more: string[] = []): Promise<Probe> {
  const command = commandOf(client)
  const flags = [...FLAGS.split(' '), ...more]
  const start: Start = async (words, input) => {
    const options = { env: { CARRYOVER_PROBE: '1' }, cwd: host.platform.neutralFolder, input, timeoutMs: TIMEOUT_MS }
    return command === undefined ? undefined : host.machine.run([command, '-p', ...words, ...flags], options)
  }
  const outcome = await start(['/cost'])
  if (!outcome) {
    const detail = `Claude Code could not be started, or did not end within ${TIMEOUT_MS / 1000} seconds.`
    return { verdict: 'unknown', detail }
  }
  const log = readClientLog(outcome.stderr, plugin)
  const startError = outcome.code === 0 ? undefined : (partingWords(outcome.stderr) ?? `exit code ${outcome.code}`)
  if (startError && !log.plugin) {
    return { verdict: 'not-loaded', detail: `Claude Code does not start: ${startError}.`, startError }
  }
  const listed: Verdict = {
    verdict: 'reaches',
    detail: 'Claude Code loads the plugin. It is no mod, so it has no tier.',
  }
  const result: Probe = {
    ...(plugin.isMod ? judgeMod(log, plugin) : isListed(outcome.stdout, plugin) ? listed : notLoaded(log)),
    tier: log.plugin?.tier,
    isGuardSeated: log.isGuardSeated,
    skippedSetting: skippedSetting(outcome.stderr),
    startError,
  }
  const hasRivals = isCarryover(plugin) && result.verdict === 'reaches'
  return hasRivals ? { ...result, ...(await followRivals(start, log)) } : result
}

/**
 * The same for a plugin that a project's settings enable. Their marketplace is not passed on, so only code from one
 * that the user has accepted in Claude Code can run.
 */
export async function probeForProject(host: Host, client: Client, plugin: PluginSpec): Promise<Probe> {
  const result = await probe(host, client, plugin, [
    '--settings',
    JSON.stringify({ enabledPlugins: { [plugin.id]: true } }),
  ])
  if (result.verdict !== 'not-loaded') return result
  const detail =
    'The probe runs outside the project, and cannot load its plugin until Claude Code has accepted the marketplace there.'
  return { ...result, verdict: 'unknown', detail }
}
