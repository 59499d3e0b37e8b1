import type { Findings, Layer, Source } from './diagnosis.ts'
import { asRead, inForce, lastLayer, policyKeys } from './in-force.ts'

export type Ranking = Pick<Findings, 'sources' | 'winner' | 'hidden' | 'layers' | 'policy' | 'helperPlace' | 'merges'>

export const hasPolicy = (source: Source): boolean =>
  source.layers.some(({ settings }) =>
    policyKeys(settings).some((key) => source.kind !== 'server' || key !== '$schema'),
  )

/** Under `merge`, a lower source cannot widen a higher one's allowlist, nor a higher one lift a lower one's lock. */
function mergedLayers(sources: Source[]): Layer[] {
  const allowlistHolder = sources.find(({ settings }) => 'strictKnownMarketplaces' in settings)
  const locks = ['disableAllHooks', 'allowManagedHooksOnly'].filter((key) =>
    sources.some(({ settings }) => settings[key] === true),
  )
  return sources.toReversed().flatMap((source) => {
    const overruled = locks.filter((key) => source.settings[key] !== true)
    if (source !== allowlistHolder) overruled.push('strictKnownMarketplaces')
    return source.layers.map((layer) => withoutKeys(layer, overruled))
  })
}

function withoutKeys({ place, settings }: Layer, keys: string[]): Layer {
  if (!keys.some((key) => key in asRead(settings))) return { place, settings }
  return {
    place,
    settings: Object.fromEntries(Object.entries(asRead(settings)).filter(([key]) => !keys.includes(key))),
  }
}

/** Which of these sources, highest rank first, are in force. The first with a policy key wins, unless it asks to merge. */
export function rank(candidates: Source[]): Ranking {
  const sources = candidates.filter(hasPolicy)
  const [winner] = sources
  const highest = candidates.find((source) => hasPolicy(source) || 'managedSourcesBehavior' in source.settings)
  const merges = highest?.settings.managedSourcesBehavior === 'merge'
  // A user's profile stands in for the device's, and HKCU is only ever a last resort.
  const isMergeable = (source: Source): boolean =>
    source.kind !== 'user-registry' && source === sources.find(({ kind }) => kind === source.kind)
  const used = sources.filter((source) => source === winner || (merges && isMergeable(source)))
  const layers = used.length > 1 ? mergedLayers(used) : (winner?.layers ?? [])
  const mayHaveHelper = winner && winner.kind !== 'server' && winner.kind !== 'user-registry'
  return {
    sources,
    winner,
    hidden: sources.filter((source) => !used.includes(source)),
    layers,
    policy: inForce(layers),
    helperPlace: mayHaveHelper
      ? lastLayer(winner.layers, ({ policyHelper }) => Boolean(policyHelper))?.place
      : undefined,
    merges,
  }
}
