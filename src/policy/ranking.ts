import type { Findings, Layer, Source } from './diagnosis.ts'
import { asRead, inForce, lastLayer, policyKeys } from './in-force.ts'
import { isDictionary, type Settings, valueAt } from './settings.ts'

export type Ranking = Pick<Findings, 'sources' | 'winner' | 'hidden' | 'layers' | 'policy' | 'helperPlace' | 'merges'>

export const hasPolicy = (source: Source): boolean =>
  source.layers.some(({ settings }) =>
    policyKeys(settings).some((key) => source.kind !== 'server' || key !== '$schema'),
  )

const under = (parent: string, keys: string): string[] => keys.split(' ').map((key) => parent + key)

/** Under `merge`, this value holds if any source gives it. So does `true` for the keys that `isLock` knows by name. */
const STRICTEST = new Map<string, boolean>([
  ...[
    'enforceAvailableModels',
    'strictPluginOnlyCustomization',
    ...under('sandbox.', 'enabled failIfUnavailable network.strictAllowlist'),
  ].map((key) => [key, true] as const),
  ...[
    ...under(
      '',
      'channelsEnabled enableAllProjectMcpServers enableArtifact syncClaudeAiPlugins syncClaudeAiSkills useAutoModeDuringPlan',
    ),
    ...under(
      'sandbox.',
      'allowUnsandboxedCommands autoAllowBashIfSandboxed enableWeakerNestedSandbox enableWeakerNetworkIsolation',
    ),
    ...under('sandbox.', 'filesystem.disabled network.allowAllUnixSockets network.allowLocalBinding'),
  ].map((key) => [key, false] as const),
])

const isLock = (key: string): boolean => /(?:^|\.)(?:allowManaged|disable[A-Z])\w+$/.test(key)

/** Claude Code reads a wrong value of such a key at its strictest. */
export const isRestriction = (key: string): boolean => STRICTEST.has(key) || isLock(key)

/** Under `merge`, the highest source that has one of these gives it whole. */
const ALLOWLISTS = under(
  '',
  'allowedChannelPlugins allowedMcpServers allowedProviders availableModels strictKnownMarketplaces',
)

/** Under `merge`, these count in the highest source alone. */
const OF_HIGHEST = [
  ...under('', 'apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper'),
  ...under('', 'parentSettingsBehavior permissions.defaultMode policyHelper'),
]

/** Each source's layers, lowest precedence first, without the values that `merge` overrules. */
function mergedLayers(sources: Source[]): Layer[] {
  const given = (source: Source, key: string): unknown => valueAt(source.settings, key.split('.'))
  const isOverruled = (source: Source, key: string, value: unknown): boolean => {
    if (OF_HIGHEST.includes(key)) return source !== sources[0]
    if (ALLOWLISTS.includes(key)) return source !== sources.find((one) => given(one, key) !== undefined)
    const strictest = STRICTEST.get(key) ?? (isLock(key) || undefined)
    return strictest !== undefined && value !== strictest && sources.some((one) => given(one, key) === strictest)
  }
  const kept = (source: Source, settings: Settings, above: string): Settings =>
    Object.fromEntries(
      Object.entries(settings)
        .filter(([key, value]) => !isOverruled(source, above + key, value))
        .map(([key, value]) => [
          key,
          isDictionary(value) && /^(?:permissions|sandbox(?:\.\w+)?)$/.test(above + key)
            ? kept(source, value, `${above}${key}.`)
            : value,
        ]),
    )
  return sources
    .toReversed()
    .flatMap((source) =>
      source.layers.map(({ place, settings }) => ({ place, settings: kept(source, asRead(settings), '') })),
    )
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
