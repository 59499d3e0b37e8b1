import { clientProblem, isOlder, versionIn } from '../../policy/client.ts'
import type { Findings } from '../../policy/diagnosis.ts'
import { lastLayer } from '../../policy/in-force.ts'
import { UNASKED_LOGIN } from '../../policy/login.ts'
import { OLDEST_CLIENT } from '../../product/identity.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, fail, pass, skip, unknown } from '../check.ts'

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

export const login: Check = {
  id: 'login',
  run({ diagnosis, install, probe }) {
    const { kind, name } = diagnosis.login
    if (diagnosis.login === UNASKED_LOGIN) return skip('The login was not looked up, since the policy decides.')
    const message = `Claude Code has ${name}.`
    if (kind !== 'unknown' && kind !== 'unknown-plan') return pass(message)
    if (probe?.isGuardSeated !== undefined) return skip(`${message} The live probe shows its effect.`)
    if (install.tier !== 'user') return skip(`${message} A managed install works with any.`)
    if (diagnosis.guard.state !== 'unknown') return skip(`${message} The policy decides, whichever it is.`)
    return unknown(
      `${message} A Team or Enterprise plan would seat the guard.`,
      'Run "carryover doctor" on the machine itself, with its live probe.',
    )
  },
}
