// Reads Claude Code's debug log. Its wording is no contract, so tests run every pattern against the real clients.
import { hears } from '../policy/guard.ts'
import type { PluginSpec } from '../product/plugin.ts'

export interface LoadedMod {
  id: string
  tier: string
  /** The patterns that it hooks. */
  events: string[]
}

export interface ClientLog {
  /** The plugin, when its module was both loaded and admitted. */
  plugin?: LoadedMod
  /** The other mods that a compaction passes through, before and after the plugin. */
  earlierMods: LoadedMod[]
  laterMods: LoadedMod[]
  isGuardSeated?: boolean
  /** The client's own words on why the plugin did not load, or on settings that it skipped. */
  complaint?: string
}

const TIERS = ['prepend', 'user', 'append']

const lastMatch = (log: string, pattern: RegExp): string | undefined => [...log.matchAll(pattern)].at(-1)?.[1]

export const hooks = ({ events }: LoadedMod, event: string): boolean => events.some((pattern) => hears(pattern, event))

/** Mods are loaded anew when a marketplace has been fetched, so the last line about each one counts. */
function loadedMods(log: string): LoadedMod[] {
  const mods = new Map<string, LoadedMod>()
  for (const [, id = '', tier = '', events = ''] of log.matchAll(
    /\] hooks module (\S+) loaded \(.*?tier (\w+)\); events: (.*)/g,
  )) {
    mods.delete(id)
    mods.set(id, { id, tier, events: events.split(',').map((event) => event.replace(/[^\w.*].*/s, '')) })
  }
  return [...mods.values()].filter(({ id }) => {
    const verdicts = log.split('\n').filter((line) => line.includes('] plugin.register: ') && line.includes(`, ${id})`))
    return /: admitted\s*$/.test(verdicts.at(-1) ?? '')
  })
}

function complaintIn(log: string, { id, name, marketplace }: PluginSpec): string | undefined {
  const hasNoMarketplace = new RegExp(`\\] \\[reconcile\\] failed to \\w+ marketplace '${marketplace}'`).test(log)
  return (
    lastMatch(log, new RegExp(`\\] hooks module ${id} (?:failed to load|not loaded): (.*)`, 'g')) ??
    lastMatch(log, new RegExp(`\\] plugin\\.register: ${name} .*?: (refused.*)`, 'g')) ??
    // The client's own words here can name an organization's servers.
    (hasNoMarketplace ? 'its marketplace is blocked, missing or out of reach.' : undefined)
  )
}

export function readClientLog(log: string, plugin: PluginSpec): ClientLog {
  const mods = loadedMods(log)
    .filter(({ id }) => !id.endsWith('@builtin'))
    .sort((one, other) => TIERS.indexOf(one.tier) - TIERS.indexOf(other.tier))
  const position = mods.findIndex(({ id }) => id === plugin.id)
  const seat = lastMatch(log, /\] \S*sec-default@builtin (not seated|seated)/g)
  const isGuardSeated = seat === undefined ? undefined : seat === 'seated'
  const isHeard = ({ tier }: LoadedMod): boolean => position >= 0 && !(isGuardSeated && tier === 'user')
  return {
    plugin: mods[position],
    earlierMods: mods.slice(0, position).filter(isHeard),
    laterMods: mods.slice(position + 1).filter(isHeard),
    isGuardSeated,
    complaint: complaintIn(log, plugin),
  }
}

/** Whether the session's first message lists the plugin. One that is no mod leaves no other sure sign. */
export const isListed = (output: string, { id }: PluginSpec): boolean =>
  output.split('\n').some((line) => line.includes('"subtype":"init"') && line.includes(`"source":"${id}"`))

/** The file and key of the first setting that the client refused. One such value can make it skip the whole file. */
export const skippedSetting = (log: string): string | undefined =>
  /\] Invalid setting skipped without dialog[^:]*: (.*?\.json: [\w.@-]*)/.exec(log)?.[1]

/** The name of the mod that answered a compaction without passing it on. */
export const compactionTaker = (log: string): string | undefined =>
  lastMatch(log, /\] (\S+) \(\w+\) answered session\.compact without next\(\)/g)

/** Whether a compaction of next to nothing passed through every mod and came to the client's own. */
export const reachedClient = (log: string): boolean => /\] Reactive compact: .*nothing to compact/.test(log)

/**
 * The first clause of what the client said to a person as it gave up; the lines of its log start with a time instead.
 * The rest can quote a policy helper's output or an organization's servers.
 */
export function partingWords(log: string): string | undefined {
  const isWarning = /^(?:Warning|Managed settings (?:contain|failed))/
  const line = log.split('\n').find((one) => /^[A-Za-z/]/.test(one) && !isWarning.test(one))
  return line?.replace(/^.*?\.json: /, '').split(/[:;] |\.(?: |$)/)[0]
}
