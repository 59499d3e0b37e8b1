// What the two macOS formats share.
import { build, defaultBuildOperations, type PlistValue } from 'plist'
import { macos, PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import companion from '../../../templates/export/pages/companion-macos.md?raw'
import { isProfileKey } from '../../policy/profile.ts'
import type { Settings } from '../../policy/settings.ts'
import { folderSource, rollbackOf, wholeDelivery } from '../delivery.ts'
import { Real } from '../existing/policy.ts'
import { type Artifact, filesOfEach, type Rendering } from '../rendering.ts'
import type { ExportRequest } from '../request.ts'
import { filled } from './install.ts'
import { shellScripts } from './shell-scripts.ts'
import { assertFits } from './values.ts'

const operations = {
  typeOf: (value: unknown) => (value instanceof Real ? 'number' : defaultBuildOperations.typeOf(value)),
}

export function plistText(value: unknown): string {
  assertFits(value, 'a property list')
  return `${build(value as PlistValue, { indent: '\t', operations })}\n`
}

/** A dictionary with this policy in place of its own: in its keys, or as JSON under `Settings`. */
export function holding(holder: Settings, policy: Settings): Settings {
  const isKept = ([key]: [string, unknown]): boolean => isProfileKey(key) || Object.hasOwn(policy, key)
  const kept = Object.fromEntries(Object.entries(holder).filter(isKept))
  if (typeof holder.Settings !== 'string') return { ...kept, ...policy }
  const inside = Object.fromEntries(Object.entries(policy).filter(([key, value]) => holder[key] !== value))
  assertFits(inside, 'JSON')
  return { ...kept, Settings: JSON.stringify(inside) }
}

/** `filesOf` gives the files that hold a policy, and `rollbackFiles` names them on the page. */
export async function renderPreferences(
  request: ExportRequest,
  steps: string,
  rollbackFiles: string,
  filesOf: (name: string, policy: Settings) => Artifact[],
): Promise<Rendering> {
  const where = { audience: macos.title, place: PREFERENCE_DOMAIN }
  const delivery = wholeDelivery(request, where, (one) => folderSource(macos, one))
  const earlier = rollbackOf(delivery)
  const rollback = earlier ? filesOf('rollback', earlier) : []
  return {
    files: [
      ...filesOf(PREFERENCE_DOMAIN, delivery.after),
      ...rollback,
      ...(await filesOfEach(request, (part) => shellScripts(part, 'plugin'))),
    ],
    deliveries: [delivery],
    steps: filled(steps, {
      companion: companion.trimEnd(),
      rollback:
        rollback.length > 0 ? `Upload ${rollbackFiles} in place of the policy.` : 'Take the profile out of scope.',
    }),
  }
}
