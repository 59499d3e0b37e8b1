import { asUserSees, type Host } from '../../platforms/platform.ts'
import { readLayer } from '../policy/read-layer.ts'
import { asArray, asObject, type Settings } from '../policy/settings.ts'
import { PLUGIN_ID } from '../product/identity.ts'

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
