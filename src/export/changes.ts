// How a rollout changes the policy: against the export that is in its folder, or else against the merged policy.
import { entries } from '../plan/entries.ts'
import { unifiedDiff } from '../plan/preview.ts'
import { shown as withoutSecrets } from '../policy/secrets.ts'
import { asArray, asObject, isDictionary, type Settings } from '../policy/settings.ts'
import type { EarlierExport } from './output.ts'
import type { PolicyDelivery } from './rendering.ts'
import type { Rollout } from './rollout.ts'

function shown(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return `<${value.length} bytes of data>`
  return typeof value === 'bigint' ? String(value) : value
}

const textOf = (policy: Settings | null): string | null => policy && `${JSON.stringify(policy, shown, 2)}\n`

function earlierPolicy({ enabled: [first] }: PolicyDelivery, earlier?: EarlierExport): Settings | undefined {
  const options = first && earlier?.pins.get(first.plugin.id)
  return earlier?.policy ?? (first && options && entries({ ...first, options }))
}

/** On each kind of machine, as JSON whatever the format. */
export function policyDiffs({ deliveries }: Rollout, earlier?: EarlierExport): string[] {
  return deliveries.map((delivery) => {
    const { before, after, place } = delivery
    const [old, fresh] = [textOf(earlierPolicy(delivery, earlier) ?? before), textOf(after)]
    return old === fresh ? `The policy in ${place} stays as it is.\n` : unifiedDiff(old, fresh, place)
  })
}

/** The keys and list items that `after` lacks. They go to CI logs, so a key's value and an item's secrets are not named. */
function missing(before: unknown, after: unknown, path: string[]): string[] {
  if (Array.isArray(before) && before.length > 0) {
    const spelled = (item: unknown): string => JSON.stringify(item, shown)
    const kept = new Set(asArray(after).map(spelled))
    const lost = before.filter((item) => !kept.has(spelled(item)))
    return lost.map((item) => [...path, spelled(withoutSecrets([...path, 0], item))].join(' > '))
  }
  if (!isDictionary(before) || Object.keys(before).length === 0) return after === undefined ? [path.join(' > ')] : []
  const fresh = asObject(after)
  return Object.entries(before).flatMap(([key, value]) =>
    missing(value, Object.hasOwn(fresh, key) ? fresh[key] : undefined, [...path, key]),
  )
}

/** What the earlier export has and this one lacks. */
export function dropped({ deliveries }: Rollout, earlier?: EarlierExport): string[] {
  const ids = deliveries.flatMap(({ enabled }) => enabled.map(({ plugin }) => plugin.id))
  const plugins = [...(earlier?.pins.keys() ?? [])].filter((id) => !ids.includes(id))
  const values = deliveries.flatMap((one) => missing(earlierPolicy(one, earlier) ?? {}, one.after, []))
  return [
    ...plugins.map((id) => `the plugin ${id}; machines keep its files until it is uninstalled`),
    ...new Set(values),
  ]
}
