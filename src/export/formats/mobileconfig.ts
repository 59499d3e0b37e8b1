import { PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import steps from '../../../templates/export/pages/mobileconfig.md?raw'
import { isDictionary, type Settings } from '../../policy/settings.ts'
import { holding, plistText, renderPreferences } from '../render/preferences.ts'
import { artifact, type Rendering } from '../rendering.ts'
import type { ExportRequest } from '../request.ts'

/** The identifiers never change, so that a Mac takes a later export as an update of this profile. */
function newProfile(policy: Settings): Settings {
  const payload = {
    PayloadType: 'com.apple.ManagedClient.preferences',
    PayloadVersion: 1,
    PayloadIdentifier: 'carryover.claude-code.preferences',
    PayloadUUID: '5B0E6C52-93A7-4D1F-8E64-27C1F09AD3B8',
    PayloadDisplayName: 'Claude Code',
    PayloadContent: { [PREFERENCE_DOMAIN]: { Forced: [{ mcx_preference_settings: policy }] } },
  }
  return {
    PayloadType: 'Configuration',
    PayloadVersion: 1,
    PayloadIdentifier: 'carryover.claude-code',
    PayloadUUID: 'A41D7F38-6C25-4B90-B7D3-E85F1C62094A',
    PayloadDisplayName: 'Claude Code policy',
    PayloadScope: 'System',
    PayloadContent: [payload],
  }
}

function swapped(value: unknown, old: Settings, fresh: Settings): unknown {
  if (value === old) return fresh
  if (Array.isArray(value)) return value.map((item) => swapped(item, old, fresh))
  if (!isDictionary(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, swapped(item, old, fresh)]))
}

/** The admin's own profile around the policy, or else a new one. */
function profileWith({ existing }: ExportRequest, policy: Settings): unknown {
  const { plist } = existing ?? {}
  if (!plist || plist.document === plist.holder) return newProfile(policy)
  return swapped(plist.document, plist.holder, holding(plist.holder, policy))
}

export const render = (request: ExportRequest): Promise<Rendering> =>
  renderPreferences(request, steps, '`rollback.mobileconfig`', (name, policy) => [
    artifact(`${name}.mobileconfig`, plistText(profileWith(request, policy)), request.existing?.mode),
  ])
