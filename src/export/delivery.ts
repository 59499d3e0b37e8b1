// The policy that an export delivers: a drop-in for each plugin, or a whole policy with all of them.
import type { Platform } from '../../platforms/platform.ts'
import { entries, type MarketplaceSource, withEntries } from '../plan/entries.ts'
import { isOurFolder, marketplaceIn, withoutEntries } from '../plan/without-entries.ts'
import { directorySource, layoutOf, managedPluginFolder } from '../policy/places.ts'
import { asObject, type Settings } from '../policy/settings.ts'
import type { PolicyDelivery } from './rendering.ts'
import type { ExportedPlugin, ExportRequest, PluginRequest } from './request.ts'

export const folderSource = (platform: Platform, { plugin }: ExportedPlugin): MarketplaceSource =>
  directorySource(managedPluginFolder(platform, plugin))

export function dropInDelivery(request: PluginRequest, platform: Platform): PolicyDelivery {
  const { plugin, options } = request
  const source = folderSource(platform, request)
  return {
    audience: platform.title,
    place: platform.join(platform.managedFolder, layoutOf(plugin).dropIn),
    enabled: [{ plugin, source }],
    before: null,
    after: entries({ plugin, source, options }),
  }
}

/** For a source that replaces or hides what is there: the existing keys, and ours. */
export function wholeDelivery(
  { existing, plugins }: ExportRequest,
  { audience, place }: Pick<PolicyDelivery, 'audience' | 'place'>,
  sourceOf: (one: ExportedPlugin) => MarketplaceSource,
): PolicyDelivery {
  const enabled = plugins.map((one) => ({ ...one, source: sourceOf(one) }))
  const after = enabled.reduce((policy, one) => withEntries(policy, one, existing?.name), existing?.settings ?? {})
  return { audience, place, enabled, before: existing?.settings ?? null, after }
}

/**
 * The policy to go back to. The merged one may be an earlier export's, and a rollback takes the plugin's files away,
 * so that export's entries go too, also where the repository has moved. Entries with another kind of source stay.
 */
export function rollbackOf({ before, enabled }: PolicyDelivery): Settings | null {
  if (!before) return null
  return enabled.reduce((policy, { plugin, source }) => {
    const found = marketplaceIn(plugin, policy)
    const isFromGit = source.source === 'git' && asObject(asObject(found).source).source === 'git'
    return isFromGit || isOurFolder(plugin, found, 'managed') ? withoutEntries(plugin, policy, {}, true) : policy
  }, before)
}
