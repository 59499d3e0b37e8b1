import type { Findings } from '../policy/diagnosis.ts'
import { asObject } from '../policy/settings.ts'
import { PLUGIN_ID } from '../product/identity.ts'

export interface GivenOption {
  name: string
  value: unknown
  place: string
}

/** Each of the plugin's options that is set, with the place whose value wins: the policy's over the user's. */
export function givenOptions({ userSettings, layers }: Findings): GivenOption[] {
  const given = new Map<string, GivenOption>()
  for (const { place, settings } of [userSettings, ...layers]) {
    const { options } = asObject(asObject(settings.pluginConfigs)[PLUGIN_ID])
    for (const [name, value] of Object.entries(asObject(options))) given.set(name, { name, value, place })
  }
  return [...given.values()]
}
