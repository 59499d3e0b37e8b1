// A user's settings can name the plugin's folder under another home: a container mounts them, or dotfiles carry them.

import { asUserSees, type Host, withParents } from '../../platforms/platform.ts'
import { USER_FILE } from '../policy/places.ts'
import { asObject, type Settings } from '../policy/settings.ts'
import { commandFor, type PluginSpec } from '../product/plugin.ts'
import { type Problem, ProblemError } from '../shared/problem.ts'
import type { Tree } from './tree.ts'
import { isOurFolder, marketplaceIn } from './without-entries.ts'

/** The client records the folder by its full path, so under two homes only one path that holds in both is sound. */
export const underTwoHomes = (plugin: PluginSpec, place: string): Problem => ({
  cause: `${place} names the plugin's folder under another home: the config folder is mounted under two homes, or was moved.`,
  fix:
    'If it is mounted, make the other home a link to this one here: ln -s "$HOME" OTHER_HOME. ' +
    `If it was moved, run ${commandFor(plugin, 'uninstall')} and then ${commandFor(plugin, 'setup')}.`,
})

async function hasLink({ machine }: Host, path: string): Promise<boolean> {
  return (await Promise.all(withParents(path).map((parent) => machine.linkTarget?.(parent)))).some(Boolean)
}

/** How these settings should name the plugin's folder, so that it keeps working wherever else they are used. */
export async function pathToDeclare(tree: Tree, settings: Settings): Promise<string> {
  const { host, plugin } = tree
  const path = tree.pathOf(tree.pluginFolder)
  const marketplace = marketplaceIn(plugin, settings)
  const declared = String(asObject(asObject(marketplace).source).path)
  if (tree.scope !== 'user' || declared === path || !isOurFolder(plugin, marketplace, 'user')) return path
  const home = host.platform.join(host.user.home, '')
  const fromHome = path.startsWith(home) ? `~/${path.slice(home.length).replaceAll('\\', '/')}` : path
  // Only the settings came here, or they name the folder by way of `~` already.
  if (declared.startsWith('~/') || !(await tree.stat(tree.pluginFolder))) return fromHome
  if (
    await asUserSees(host)
      .stat(declared)
      .catch(() => undefined)
  )
    return (await hasLink(host, declared)) ? declared : path
  const { cause, fix } = underTwoHomes(plugin, tree.pathOf(USER_FILE))
  throw new ProblemError(`${cause} Changing it could break the other home, so nothing was written.`, fix)
}
