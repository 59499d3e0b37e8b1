import type { Outcome } from '../../platforms/machine.ts'
import type { Host } from '../../platforms/platform.ts'
import { commandOf } from '../policy/client.ts'
import type { Client } from '../policy/diagnosis.ts'
import { NAME } from '../product/identity.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { type ClientLog, compactionTaker, partingWords, readClientLog, skippedSetting } from './client-log.ts'

export interface Probe {
  /** `withheld`: the plugin loads, but the guard, an earlier mod or its own settings keep compaction from it. */
  verdict: 'reaches' | 'withheld' | 'not-loaded' | 'unknown'
  /** A whole sentence. */
  detail: string
  tier?: string
  isGuardSeated?: boolean
  /** The mods ahead of the plugin that hook compaction, and the name of the one that keeps it. */
  earlier?: { mods: string[]; taker?: string }
  /** The client's words on a setting that it refused. */
  skippedSetting?: string
  /** The client's words on why it ended with an error. */
  startError?: string
}

const TIMEOUT_MS = 60_000

// Without `--setting-sources user`, the hooks of whatever project is at hand would run.
const FLAGS = '--no-session-persistence --setting-sources user --output-format stream-json --verbose --debug-to-stderr'

function startClient(host: Host, command: string, words: string[], input?: string): Promise<Outcome | undefined> {
  const options = { env: { CARRYOVER_PROBE: '1' }, cwd: host.platform.neutralFolder, input, timeoutMs: TIMEOUT_MS }
  return host.machine.run([command, '-p', ...words, ...FLAGS.split(' ')], options)
}

/** Compacts a conversation that holds only `/cost`, and gives the mod that answered. The plugin answers with a skip. */
async function rehearse(host: Host, command: string): Promise<string | undefined> {
  const line = (content: string): string => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`
  const outcome = await startClient(host, command, ['--input-format', 'stream-json'], line('/cost') + line('/compact'))
  return compactionTaker(outcome?.stderr ?? '')
}

function judge({ plugin, isGuardSeated, complaint }: ClientLog): Pick<Probe, 'verdict' | 'detail'> {
  if (!plugin) {
    return { verdict: 'not-loaded', detail: `Claude Code did not load the plugin${complaint ? `: ${complaint}` : '.'}` }
  }
  const loaded = `Claude Code loads the plugin in the ${plugin.tier} tier`
  if (!plugin.hooksCompaction) return { verdict: 'withheld', detail: `${loaded}, but it does not hook compaction.` }
  if (plugin.tier !== 'user' || isGuardSeated === false) {
    return { verdict: 'reaches', detail: `${loaded}, and compaction reaches it.` }
  }
  return isGuardSeated
    ? { verdict: 'withheld', detail: `${loaded}, where the guard withholds the compaction hook.` }
    : { verdict: 'unknown', detail: `${loaded}, but did not say whether the guard is seated.` }
}

async function followEarlierMods(host: Host, command: string, mods: string[]): Promise<Partial<Probe>> {
  const taker = await rehearse(host, command)
  if (taker === NAME) return { earlier: { mods } }
  if (taker)
    return { earlier: { mods, taker }, verdict: 'withheld', detail: `The mod ${taker} takes the compaction first.` }
  return {
    earlier: { mods },
    verdict: 'unknown',
    detail: `Whether ${mods.join(' and ')} would pass the compaction on is unknown.`,
  }
}

/** Starts the real client as the real user, and reads from its log where a compaction goes. No model is asked. */
export async function probe(host: Host, client: Client, plugin: PluginSpec): Promise<Probe> {
  const command = commandOf(client)
  const outcome = command === undefined ? undefined : await startClient(host, command, ['/cost'])
  if (!command || !outcome) {
    return {
      verdict: 'unknown',
      detail: `Claude Code could not be started, or did not end within ${TIMEOUT_MS / 1000} seconds.`,
    }
  }
  const log = readClientLog(outcome.stderr, plugin)
  const startError = outcome.code === 0 ? undefined : (partingWords(outcome.stderr) ?? `exit code ${outcome.code}`)
  if (startError && !log.plugin)
    return { verdict: 'not-loaded', detail: `Claude Code does not start: ${startError}.`, startError }
  const result: Probe = {
    ...judge(log),
    tier: log.plugin?.tier,
    isGuardSeated: log.isGuardSeated,
    skippedSetting: skippedSetting(outcome.stderr),
    startError,
  }
  const hasModsAhead = result.verdict === 'reaches' && log.earlierMods.length > 0
  return hasModsAhead ? { ...result, ...(await followEarlierMods(host, command, log.earlierMods)) } : result
}
