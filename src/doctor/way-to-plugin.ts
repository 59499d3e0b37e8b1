import type { Stat } from '../../platforms/machine.ts'
import { asUserSees, type Host, withParents } from '../../platforms/platform.ts'
import { readLayer } from '../policy/read-layer.ts'
import { asArray, asObject, type Settings } from '../policy/settings.ts'
import type { Plugin, PluginSpec } from '../product/plugin.ts'

export interface Waypoint {
  path: string
  stat: Stat
  /** Whether it is the plugin's folder or lies in it, as opposed to leading there. */
  isInside: boolean
}

/** The plugin's files and every folder on the way to them, by way of links too. Any of them can expose or shut it. */
export async function wayToPlugin({ machine, platform }: Host, { files }: Plugin, folder: string): Promise<Waypoint[]> {
  const toFiles = new Set([...files.keys()].flatMap((name) => withParents(platform.join(folder, name))))
  const above = new Set(withParents(folder).slice(0, -1))
  const steps: Waypoint[] = []
  const paths = new Set(toFiles)
  // What is added to a set while it is walked is walked too.
  for (const path of paths) {
    const stat = await machine.stat(path).catch(() => undefined)
    if (!stat) continue
    steps.push({ path, stat, isInside: toFiles.has(path) && !above.has(path) })
    const target = await machine.linkTarget?.(path)
    if (!target) continue
    const inFull = platform.isAbsolute(target) ? target : path.replace(/[^\\/]+$/, () => target)
    for (const parent of withParents(inFull)) paths.add(parent)
  }
  return steps
}

/** A local marketplace is loaded in place; any other from the copy that the client keeps. */
export async function findPluginFolder(
  host: Host,
  plugin: PluginSpec,
  source: Settings | undefined,
): Promise<string | undefined> {
  if (!source) return undefined
  if (source.source === 'directory') return String(source.path)
  if (source.source === 'file') return String(source.path).replace(/(?:[\\/][^\\/]+){2}$/, '')
  const record = host.platform.join(host.configFolder, 'plugins/installed_plugins.json')
  const { layer } = await readLayer(asUserSees(host), record)
  const { installPath } = asObject(asArray(asObject(layer?.settings.plugins)[plugin.id]).at(-1))
  return typeof installPath === 'string' ? installPath : undefined
}
