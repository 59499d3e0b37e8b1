import { clientTrouble, isOlder, versionIn } from '../../policy/client.ts'
import type { Findings, Trouble } from '../../policy/diagnosis.ts'
import { OLDEST_CLIENT } from '../../policy/identity.ts'
import { lastLayer } from '../../policy/in-force.ts'
import { type Check, fail, pass, unknown } from '../check.ts'

function outsidePolicy({ policy, layers }: Findings, version: string): Trouble | undefined {
  const trouble = (key: string, side: string): Trouble => ({
    cause: `Claude Code ${version} will not start: ${key} in ${lastLayer(layers, (one) => key in one)?.place} forbids it.`,
    mend: `Install ${versionIn(policy[key])} or ${side}, or have an admin change ${key}.`,
  })
  if (isOlder(version, versionIn(policy.requiredMinimumVersion) ?? version))
    return trouble('requiredMinimumVersion', 'later')
  if (isOlder(versionIn(policy.requiredMaximumVersion) ?? version, version))
    return trouble('requiredMaximumVersion', 'earlier')
  return undefined
}

export const client: Check = {
  id: 'client',
  isForecast: true,
  run({ diagnosis }) {
    const version = diagnosis.client.state === 'supported' ? diagnosis.client.version : undefined
    const trouble = version ? outsidePolicy(diagnosis, version) : clientTrouble(diagnosis.client)
    if (trouble) return fail(trouble)
    if (version) return pass(`Claude Code ${version}.`)
    return unknown("Claude Code's version is unknown.", `See that "claude --version" gives ${OLDEST_CLIENT} or later.`)
  },
}
