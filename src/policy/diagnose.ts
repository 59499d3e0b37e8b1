import type { Host } from '../../platforms/platform.ts'
import type { Diagnosis, Scope } from './diagnosis.ts'
import { inspect, type Known } from './inspect.ts'
import { routeFor } from './route.ts'

/** What this machine shows, and the route that setup takes on it. */
export async function diagnose(host: Host, scope: Scope = 'auto', known: Known = {}): Promise<Diagnosis> {
  const findings = await inspect(host, known)
  return { ...findings, ...routeFor(findings, scope) }
}
