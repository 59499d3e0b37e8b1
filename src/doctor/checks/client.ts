import { clientTrouble } from '../../policy/client.ts'
import { OLDEST_CLIENT } from '../../policy/identity.ts'
import { type Check, fail, pass, unknown } from '../check.ts'

export const client: Check = {
  id: 'client',
  run({ diagnosis }) {
    const trouble = clientTrouble(diagnosis.client)
    if (trouble) return fail(trouble)
    if (diagnosis.client.state === 'supported') return pass(`Claude Code ${diagnosis.client.version}.`)
    return unknown("Claude Code's version is unknown.", `See that "claude --version" gives ${OLDEST_CLIENT} or later.`)
  },
}
