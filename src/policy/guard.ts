import type { Findings, Guard } from './diagnosis.ts'
import type { Settings } from './settings.ts'

/** The built-in mod that sends compaction past every mod that a user installed, by both of its names. */
export const GUARD_IDS = ['cc-plugin-sec-default@builtin', 'sec-default@builtin']

/** The events that it sends past those mods, whoever raises them. For `http.fetch`, the client's own requests. */
const GUARDED_EVENTS = [
  'classic.*',
  'attribution.text',
  'http.fetch',
  'prompt.attachment',
  'prompt.compose',
  'prompt.context',
  'prompt.section',
  'session.compact',
  'session.identity',
  'settings.read',
  'skill.prompt',
]

/** Whether a hook on this pattern, such as `prompt.*`, hears the event. */
export const hears = (pattern: string, event: string): boolean =>
  pattern.endsWith('*') ? event.startsWith(pattern.slice(0, -1)) : pattern === event

/** The guarded events that hooks on these patterns would hear. */
export function guardedAmong(patterns: readonly string[]): string[] {
  const overlaps = patterns.flatMap((pattern) =>
    GUARDED_EVENTS.flatMap((event) => (hears(event, pattern) ? pattern : hears(pattern, event) ? event : [])),
  )
  return [...new Set(overlaps)]
}

export const unseatsGuard = ({ prependPlugins }: Settings): boolean =>
  Array.isArray(prependPlugins) && !GUARD_IDS.some((id) => prependPlugins.includes(id))

type GuardSigns = Omit<Findings, 'guard' | 'unknowns'>

export function guardOf(evidence: GuardSigns): Guard {
  const { policy, winner, helperPlace, hasManagedMcp, unreadable, broken, unseen, login } = evidence
  const seatedBy = (what: string): Guard => ({ state: 'seated', why: `The guard is seated by ${what}.` })
  const unknown = (what: string): Guard => ({
    state: 'unknown',
    why: `Whether the guard is seated depends on ${what}.`,
  })
  const badFile = unreadable[0] ?? broken[0]
  if (helperPlace) return unknown(`what the policyHelper in ${helperPlace} prints`)
  if (winner && unseatsGuard(policy)) {
    return { state: 'unseated', why: `The guard is not seated: prependPlugins in ${winner.name} leaves it out.` }
  }
  if (winner) return seatedBy(winner.name)
  if (hasManagedMcp) return seatedBy('managed-mcp.json in the managed folder')
  if (badFile) return seatedBy(`${badFile.place}, which ${badFile.fault}`)
  if (login.kind === 'organization') return seatedBy(login.name)
  if (login.kind === 'unknown') return unknown('the login, which is unknown: a Team or Enterprise login seats it')
  if (login.kind === 'unknown-plan') return unknown("the login's plan, which is unknown: Team and Enterprise seat it")
  if (unseen.length > 0) return unknown('a policy source that could not be read')
  return {
    state: 'unseated',
    why: 'The guard is not seated: there is no managed policy and no Team or Enterprise login.',
  }
}
