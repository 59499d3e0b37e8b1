import { clientProblem, isOlder, versionIn } from '../../policy/client.ts'
import type { Findings } from '../../policy/diagnosis.ts'
import { lastLayer } from '../../policy/in-force.ts'
import { OLDEST_CLIENT } from '../../product/identity.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, fail, pass, unknown } from '../check.ts'

function outsidePolicy({ policy, layers }: Findings, version: string): Problem | undefined {
  const [least, most] = [versionIn(policy.requiredMinimumVersion), versionIn(policy.requiredMaximumVersion)]
  const placeOf = (key: string): string => `${key} in ${lastLayer(layers, (one) => key in one)?.place}`
  const lowest = least && isOlder(OLDEST_CLIENT, least) ? least : OLDEST_CLIENT
  const isAbove = most !== undefined && isOlder(most, version)
  const key = isAbove ? 'requiredMaximumVersion' : 'requiredMinimumVersion'
  const isForbidden = isAbove || (least !== undefined && isOlder(version, least))
  const cause = isForbidden
    ? `Claude Code ${version} will not start: ${placeOf(key)} forbids it.`
    : `Claude Code ${version} is too old: Carryover needs ${OLDEST_CLIENT} or later.`
  if (!isForbidden && !(most && isOlder(version, OLDEST_CLIENT))) return undefined
  if (most && isOlder(most, lowest)) {
    return { cause, fix: `An admin raises ${placeOf('requiredMaximumVersion')} to ${lowest} or later.` }
  }
  const range = most ? `a version from ${lowest} to ${most}` : `${lowest} or later`
  return { cause, fix: `Install ${range}${isForbidden ? `, or have an admin change ${key}` : ''}.` }
}

export const client: Check = {
  id: 'client',
  isForecast: true,
  run({ diagnosis }) {
    const version = 'version' in diagnosis.client ? diagnosis.client.version : undefined
    const problem = (version && outsidePolicy(diagnosis, version)) || clientProblem(diagnosis.client)
    if (problem) return fail(problem)
    if (version) return pass(`Claude Code ${version}.`)
    return unknown("Claude Code's version is unknown.", `See that "claude --version" gives ${OLDEST_CLIENT} or later.`)
  },
}
