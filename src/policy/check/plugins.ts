// Plugins that a policy names and that will not load.
import type { Problem } from '../../shared/problem.ts'
import type { Layer } from '../diagnosis.ts'
import { inForce } from '../in-force.ts'
import { admits, blocks } from '../marketplace-match.ts'
import { shown } from '../secrets.ts'
import { asArray, asObject, isObject, type KeyPath, type Settings, valueAt } from '../settings.ts'

export type PluginFault = Problem & {
  code: 'no-source' | 'blocked-plugin' | 'not-enabled'
  place: string
  path: KeyPath
}

/** Claude Code adds this marketplace itself. */
const OFFICIAL: Settings = {
  'claude-plugins-official': { source: { source: 'github', repo: 'anthropics/claude-plugins-official' } },
}

/** Plugins under these names come from no marketplace. */
const SOURCELESS = /@(?:builtin|inline|skills-dir|synced)$/

function faultOf(policy: Settings, id: string): Omit<PluginFault, 'place' | 'path'> | undefined {
  const marketplace = id.slice(id.lastIndexOf('@') + 1)
  const source =
    valueAt(policy.extraKnownMarketplaces, [marketplace, 'source']) ?? valueAt(OFFICIAL, [marketplace, 'source'])
  if (!id.includes('@')) {
    return {
      code: 'no-source',
      cause: `${id} is enabled, but names no marketplace.`,
      fix: `Write it as ${id}@MARKETPLACE.`,
    }
  }
  if (!isObject(source)) {
    const cause = `${id} is enabled, but the policy gives its marketplace no source, so it loads only for users who added one themselves.`
    return { code: 'no-source', cause, fix: `Declare ${marketplace} under extraKnownMarketplaces.` }
  }
  const blocked = (list: string, fix: string) => ({
    code: 'blocked-plugin' as const,
    cause: `${id} is enabled, but ${list} blocks its marketplace.`,
    fix,
  })
  const entry = asArray(policy.blockedMarketplaces).find((one) => blocks(one, source))
  if (entry) return blocked('blockedMarketplaces', `Remove or narrow the entry ${JSON.stringify(shown([], entry))}.`)
  if (
    !('strictKnownMarketplaces' in policy) ||
    asArray(policy.strictKnownMarketplaces).some((one) => admits(one, source))
  )
    return undefined
  return blocked('strictKnownMarketplaces', `Add ${JSON.stringify(shown([], source))} to that list.`)
}

export function pluginFaults(layers: readonly Layer[]): PluginFault[] {
  const policy = inForce(layers)
  const placeOf = (holds: (settings: Settings) => boolean): string =>
    layers.findLast(({ settings }) => holds(settings))?.place ?? ''
  const states = asObject(policy.enabledPlugins)
  const enabled = Object.keys(states).filter((id) => states[id] !== false && !SOURCELESS.test(id))
  const unloadable = enabled.flatMap((id) => {
    const [fault, path] = [faultOf(policy, id), ['enabledPlugins', id]]
    return fault ? { ...fault, path, place: placeOf((settings) => valueAt(settings, path) !== undefined) } : []
  })
  const onlyRanked = ['prependPlugins', 'appendPlugins'].flatMap((key) =>
    asArray(policy[key])
      .filter((id) => !SOURCELESS.test(String(id)) && !Object.hasOwn(states, String(id)))
      .map((id) => ({
        code: 'not-enabled' as const,
        place: placeOf((settings) => asArray(settings[key]).includes(id)),
        path: [key],
        cause: `${key} names ${id}, which the policy does not enable, so it gets no rank.`,
        fix: `Set "${id}": true under enabledPlugins, and declare its marketplace.`,
      })),
  )
  return [...unloadable, ...onlyRanked]
}
