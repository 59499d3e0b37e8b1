import { clientProblem, isOlder, versionIn } from '../../policy/client.ts'
import type { Findings } from '../../policy/diagnosis.ts'
import { lastLayer } from '../../policy/in-force.ts'
import { OLDEST_CLIENT } from '../../product/identity.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, fail, pass, unknown } from '../check.ts'

function outsidePolicy({ policy, layers }: Findings, version: string): Problem | undefined {
  const problem = (key: string, side: string): Problem => ({
    cause: `Claude Code ${version} will not start: ${key} in ${lastLayer(layers, (one) => key in one)?.place} forbids it.`,
    fix: `Install ${versionIn(policy[key])} or ${side}, or have an admin change ${key}.`,
  })
  if (isOlder(version, versionIn(policy.requiredMinimumVersion) ?? version))
    return problem('requiredMinimumVersion', 'later')
  if (isOlder(versionIn(policy.requiredMaximumVersion) ?? version, version))
    return problem('requiredMaximumVersion', 'earlier')
  return undefined
}

export const client: Check = {
  id: 'client',
  isForecast: true,
  run({ diagnosis }) {
    const version = diagnosis.client.state === 'supported' ? diagnosis.client.version : undefined
    const problem = version ? outsidePolicy(diagnosis, version) : clientProblem(diagnosis.client)
    if (problem) return fail(problem)
    if (version) return pass(`Claude Code ${version}.`)
    return unknown("Claude Code's version is unknown.", `See that "claude --version" gives ${OLDEST_CLIENT} or later.`)
  },
}
