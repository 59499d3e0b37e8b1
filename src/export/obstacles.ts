import { blockersIn } from '../policy/blockers.ts'
import { asRead, policyKeys } from '../policy/in-force.ts'
import { asObject } from '../policy/settings.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import type { ExistingPolicy, PolicyFile } from './existing/policy.ts'
import { FORMATS } from './formats.ts'
import { checkMergedOptions } from './merged-options.ts'
import type { PolicyDelivery } from './rendering.ts'
import type { ExportRequest } from './request.ts'

function refuseHiddenDropIn({ place, settings, plist, registry }: PolicyFile): void {
  if (!(plist || registry) || policyKeys(settings).length === 0 || settings.managedSourcesBehavior === 'merge') return
  throw new ProblemError(
    `${place} is a ${plist ? 'macOS' : 'registry'} policy, which would hide the drop-in that this format writes.`,
    `Export ${plist ? '"mobileconfig" or "plist"' : '"reg"'} with the same --merge instead.`,
  )
}

/** Claude Code drops a whole key for one entry of the wrong type, and our entry with it. */
function refuseDroppedKeys(path: string, { before, after }: PolicyDelivery): void {
  const read = asRead(after)
  const key = ['appendPlugins', 'pluginConfigs'].find((name) => after[name] !== before?.[name] && !(name in read))
  if (!key) return
  throw new ProblemError(
    `${key} in ${path} has an entry of the wrong type, so Claude Code ignores all of it, and would ignore ours.`,
    'Fix or remove that entry, then try again.',
  )
}

/** Our marketplace lists one plugin, so it must not take the place of one that serves others. */
function refuseSharedMarketplace({ name, settings }: ExistingPolicy, { id, marketplace }: PluginSpec): void {
  const others = Object.entries(asObject(settings.enabledPlugins)).filter(([other, isOn]) => isOn && other !== id)
  const [other] = others.find(([key]) => key.endsWith(`@${marketplace}`)) ?? []
  if (!other) return
  throw new ProblemError(
    `${name} enables ${other}, and this export would replace the marketplace "${marketplace}" with one that lacks it.`,
    "Give the plugin's own marketplace.json another name, or remove that file.",
  )
}

/**
 * Refuses an export that the existing policy would defeat on every platform that it is for, since we never loosen a
 * policy. Returns notes on whatever else that policy means for it.
 */
export function checkObstacles(
  { format, plugins }: ExportRequest,
  existing: ExistingPolicy,
  deliveries: PolicyDelivery[],
): string[] {
  const { name: path, settings, layers } = existing
  const isDropIn = FORMATS[format].carrier === 'drop-in'
  if (isDropIn) layers.forEach(refuseHiddenDropIn)
  for (const delivery of deliveries) refuseDroppedKeys(path, delivery)
  for (const { plugin } of deliveries.flatMap(({ enabled }) => enabled)) refuseSharedMarketplace(existing, plugin)
  if (settings.policyHelper) {
    throw new ProblemError(
      `${path} has a policyHelper, whose output replaces every other setting.`,
      'Have the helper print the entries that this export shows with --no-existing-policy --dry-run.',
    )
  }
  const judged = deliveries.flatMap(({ audience, enabled }) =>
    enabled.map(({ plugin, source }) => ({
      audience,
      plugin,
      blockers: blockersIn(plugin, layers, source, 'managed'),
    })),
  )
  const blocked = judged.filter(({ blockers }) => blockers.length > 0)
  const everywhere = blocked.filter(({ plugin }) =>
    judged.every((one) => one.plugin !== plugin || blocked.includes(one)),
  )
  if (everywhere.length > 0) {
    const linesOf = (field: 'cause' | 'fix'): string =>
      [...new Set(everywhere.flatMap(({ blockers }) => blockers.map((blocker) => blocker[field])))].join('\n')
    throw new ProblemError(
      linesOf('cause'),
      `${linesOf('fix')}\nCarryover never loosens a policy, so nothing was written.`,
    )
  }
  return [
    ...(isDropIn ? [`${path} was only checked: this format adds a drop-in, and leaves that policy as it is.`] : []),
    ...plugins.flatMap((one) => checkMergedOptions(one, layers, isDropIn)),
    ...blocked.flatMap(({ audience, blockers }) => blockers.map(({ cause, fix }) => `On ${audience}, ${cause} ${fix}`)),
  ]
}
