import type { Machine, Stat } from '../../platforms/machine.ts'
import type { Host } from '../../platforms/platform.ts'
import { PLUGIN_FILES, PLUGIN_ID } from '../policy/identity.ts'
import { readLayer } from '../policy/read-layer.ts'
import { asArray, asObject, type Settings } from '../policy/settings.ts'

/** The machine with the rights of the user whose client loads the plugin. */
export const asUserSees = (host: Host): Machine => host.userMachine ?? host.machine

/** A local marketplace is loaded in place; any other from the copy that the client keeps. */
export async function findPluginFolder(host: Host, source: Settings | undefined): Promise<string | undefined> {
  if (!source) return undefined
  if (source.source === 'directory') return String(source.path)
  if (source.source === 'file') return String(source.path).replace(/(?:[\\/][^\\/]+){2}$/, '')
  const record = host.platform.join(host.configFolder, 'plugins/installed_plugins.json')
  const { layer } = await readLayer(asUserSees(host), record)
  const { installPath } = asObject(asArray(asObject(layer?.settings.plugins)[PLUGIN_ID]).at(-1))
  return typeof installPath === 'string' ? installPath : undefined
}

const withParents = (path: string): string[] =>
  [...path.matchAll(/[^\\/](?=[\\/]|$)/g)].map(({ index }) => path.slice(0, index + 1))

/** The plugin's files and every folder on the way to them, outermost first. Any of them can expose or shut it. */
export async function statsOnTheWay(
  { machine, platform }: Host,
  folder: string,
): Promise<{ path: string; stat: Stat }[]> {
  const paths = [...new Set(PLUGIN_FILES.flatMap((name) => withParents(platform.join(folder, name))))]
  const found = await Promise.all(
    paths.map(async (path) => ({ path, stat: await machine.stat(path).catch(() => undefined) })),
  )
  return found.flatMap(({ path, stat }) => (stat ? [{ path, stat }] : []))
}
