import type { Stat } from '../../platforms/files.ts'
import { mainWorktreeOf, topOf } from '../../platforms/node/repository.ts'
import { asUserSees, type Host } from '../../platforms/platform.ts'
import { findClient } from '../policy/client.ts'
import type { Diagnosis, Layer } from '../policy/diagnosis.ts'
import type { Known } from '../policy/inspect.ts'
import { isProjectInstall } from '../policy/install-status.ts'
import { UNASKED_LOGIN } from '../policy/login.ts'
import { userSettingsFile } from '../policy/places.ts'
import { readLayer } from '../policy/read-layer.ts'
import { diagnose } from '../policy/route.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { type Probe, probe, probeForProject } from './probe.ts'

export interface Observation {
  diagnosis: Diagnosis
  probe?: Probe
}

/**
 * The folder whose local settings the client puts over the project's: the repository's main working copy. It does so
 * only where that is the user's own and not their home, and never on Windows, where it cannot tell owners.
 */
async function localSettingsRoot(host: Host, project: string): Promise<string> {
  const top = await topOf(project)
  const root = top && (await mainWorktreeOf(top))
  const uid = host.user.ids?.uid ?? process.getuid?.()
  if (!root || root === host.user.home || uid === undefined) return project
  const statOf = (name: string): Promise<Stat | undefined> =>
    host.machine.stat(host.platform.join(root, name)).catch(() => undefined)
  const stats = await Promise.all(['.', '.git', '.claude'].map(statOf))
  return stats.every((stat) => stat?.access?.uid === uid) ? root : project
}

/** The probe leaves a project's settings out, so that its hooks do not run. They are read here instead. */
async function projectLayersIn(host: Host, project?: string): Promise<Layer[]> {
  if (!project) return []
  const { join } = host.platform
  const locals = [...new Set([project, await localSettingsRoot(host, project)])]
  const places = [
    join(project, '.claude', 'settings.json'),
    ...locals.map((one) => join(one, '.claude', 'settings.local.json')),
  ]
  const readings = await Promise.all(places.map((place) => readLayer(asUserSees(host), place)))
  return readings.flatMap(({ layer }) => layer ?? []).filter(({ place }) => place !== userSettingsFile(host))
}

/** All that doctor learns by starting Claude Code, which is where its time goes. */
export async function observe(
  host: Host,
  plugin: PluginSpec,
  wantsProbe: boolean,
  project?: string,
): Promise<Observation> {
  const projectLayers = await projectLayersIn(host, project)
  const look = async (known: Known = {}): Promise<Diagnosis> => ({
    ...(await diagnose(host, 'auto', { ...known, skipsLoginFor: plugin }, plugin)),
    projectLayers,
  })
  if (!wantsProbe || host.isImage) return { diagnosis: await look() }
  const client = await findClient(host)
  if (client.state === 'missing' || client.state === 'too-old') return { diagnosis: await look({ client }) }
  const [result, before] = await Promise.all([probe(host, client, plugin), look({ client })])
  // The client may just have fetched a newer server policy, so the files are read again.
  const diagnosis = await look(before.login === UNASKED_LOGIN ? { client } : { client, login: before.login })
  const isProjects = !result.startError && isProjectInstall(diagnosis)
  return { diagnosis, probe: isProjects ? await probeForProject(host, client, plugin) : result }
}
