// What the two macOS formats share.
import { macos, PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import type { Settings } from '../../policy/settings.ts'
import { folderSource } from '../plans.ts'
import type { Delivery } from '../rendering.ts'
import { replacement } from '../replacement.ts'
import type { Request } from '../request.ts'
import { assertFits } from './fits.ts'

export const preferencesDelivery = (request: Request): Delivery =>
  replacement(request, macos.title, PREFERENCE_DOMAIN, folderSource(macos))

/** A dictionary with the policy put where it has its own: in its keys, or as JSON under `Settings`. */
export function holding(holder: Settings, policy: Settings): Settings {
  if (typeof holder.Settings !== 'string') return { ...holder, ...policy }
  const notBeside = Object.entries(policy).filter(([key, value]) => holder[key] !== value)
  const inside = { ...JSON.parse(holder.Settings.trim() || '{}'), ...Object.fromEntries(notBeside) }
  assertFits(inside, 'JSON')
  return { ...holder, Settings: JSON.stringify(inside) }
}
