import type { EngineInterface } from 'claude-code'
import { clientOf } from '../../policy/client.ts'
import type { Diagnosis, Login } from '../../policy/diagnosis.ts'
import { diagnose } from '../../policy/route.ts'
import { clientHost } from './host.ts'

/** The diagnosis that `carryover setup` makes. Without a `login`, the client is run to ask for it. */
export async function diagnoseHere($: EngineInterface, login?: Login): Promise<Diagnosis> {
  const [host, { version }, policy] = await Promise.all([
    clientHost($),
    $.session.version(),
    $.settings.read({ source: 'policy' }),
  ])
  return diagnose(host, 'auto', { client: clientOf(version), login, policy })
}
