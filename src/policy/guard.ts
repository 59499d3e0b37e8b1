import type { Findings, Guard } from './diagnosis.ts'
import type { Settings } from './settings.ts'

/** The built-in mod that sends compaction past every mod that a user installed, by both of its names. */
export const GUARD_IDS = ['cc-plugin-sec-default@builtin', 'sec-default@builtin']

export const unseatsGuard = ({ prependPlugins }: Settings): boolean =>
  Array.isArray(prependPlugins) && !GUARD_IDS.some((id) => prependPlugins.includes(id))

type Evidence = Omit<Findings, 'guard' | 'unknowns'>

export function guardOf(evidence: Evidence): Guard {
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
