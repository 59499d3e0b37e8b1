import type { Host } from '../../platforms/platform.ts'
import { findClient } from '../policy/client.ts'
import type { Diagnosis } from '../policy/diagnosis.ts'
import type { Known } from '../policy/inspect.ts'
import { UNASKED_LOGIN } from '../policy/login.ts'
import { diagnose } from '../policy/route.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { type Probe, probe } from './probe.ts'

export interface Observation {
  diagnosis: Diagnosis
  probe?: Probe
}

const look = (host: Host, plugin: PluginSpec, known: Known = {}): Promise<Diagnosis> =>
  diagnose(host, 'auto', { ...known, skipsLoginFor: plugin }, plugin)

async function lookAndProbe(host: Host, plugin: PluginSpec): Promise<Observation> {
  const found = await findClient(host)
  const isProbeable = found.state !== 'missing' && found.state !== 'too-old'
  const [result, before] = await Promise.all([
    isProbeable ? probe(host, found, plugin) : undefined,
    look(host, plugin, { client: found }),
  ])
  // The client may just have fetched a newer server policy, so the files are read again.
  const known = before.login === UNASKED_LOGIN ? { client: found } : { client: found, login: before.login }
  return { diagnosis: await look(host, plugin, known), probe: result }
}

/** All that doctor learns by starting Claude Code, which is where its time goes. */
export async function observe(host: Host, plugin: PluginSpec, wantsProbe: boolean): Promise<Observation> {
  return wantsProbe && !host.isImage ? lookAndProbe(host, plugin) : { diagnosis: await look(host, plugin) }
}
