import { PREFERENCE_DOMAIN } from '../../platforms/macos.ts'
import { type Parsed, parseSettings } from './parse.ts'
import { asArray, asObject, isObject, type Settings } from './settings.ts'

/** The dictionaries that hold Claude Code's keys, in a bare property list or in either shape of profile. */
export function policyHolders(plist: Settings): Settings[] {
  if (!('PayloadContent' in plist)) return [plist]
  return asArray(plist.PayloadContent)
    .filter(isObject)
    .flatMap((payload) => {
      if (payload.PayloadType === PREFERENCE_DOMAIN) return [payload]
      const forced = asArray(asObject(asObject(payload.PayloadContent)[PREFERENCE_DOMAIN]).Forced)
      return forced.map((entry) => asObject(entry).mcx_preference_settings).filter(isObject)
    })
}

export const isProfileKey = (key: string): boolean => /^Payload[A-Z]/.test(key)

/** The policy in one such dictionary: without the profile's own keys, and with the JSON under `Settings` opened. */
export function policyOfPlist(holder: unknown): Parsed {
  if (!isObject(holder)) return { fault: 'is not a property list with a dictionary at the top' }
  const { Settings: json, ...rest } = holder
  const keys = Object.fromEntries(Object.entries(rest).filter(([key]) => !isProfileKey(key)))
  if (typeof json !== 'string') return { settings: keys }
  const parsed = parseSettings(json)
  if ('settings' in parsed) return { settings: { ...keys, ...parsed.settings } }
  return { fault: `holds a Settings text that ${parsed.fault}` }
}
