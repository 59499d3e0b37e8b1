import { OLDEST_CLIENT, PLUGIN_ID } from '../product/identity.ts'
import { isOlder, versionIn } from './client.ts'
import type { Blocker, Layer } from './diagnosis.ts'
import { GUARD_IDS, unseatsGuard } from './guard.ts'
import { inForce, lastLayer } from './in-force.ts'
import { admits, blocks } from './marketplace-match.ts'
import { asArray, asObject, type Settings, spellingIn } from './settings.ts'

interface Subject {
  layers: readonly Layer[]
  policy: Settings
  source: Settings
}

type Rule = (subject: Subject) => Blocker | undefined

const allowlist: Rule = ({ layers, policy, source }) => {
  const layer = lastLayer(layers, (settings) => 'strictKnownMarketplaces' in settings)
  if (!layer || asArray(policy.strictKnownMarketplaces).some((entry) => admits(entry, source))) return undefined
  const { place, settings } = layer
  const key = spellingIn(settings, 'strictKnownMarketplaces')
  const text = JSON.stringify(source)
  return {
    key,
    place,
    cause: `${key} in ${place} does not allow Carryover's marketplace.`,
    fix: Array.isArray(settings[key])
      ? `An admin adds ${text} to ${key} in ${place}.`
      : `An admin makes ${key} in ${place} a list that holds ${text}.`,
    entry: { [key]: [source] },
  }
}

const blocklist: Rule = ({ layers, source }) => {
  const indexIn = (settings: Settings): number =>
    asArray(settings.blockedMarketplaces).findIndex((entry) => blocks(entry, source))
  const layer = lastLayer(layers, (settings) => indexIn(settings) >= 0)
  if (!layer) return undefined
  const { place, settings } = layer
  const entry = JSON.stringify(asArray(settings.blockedMarketplaces)[indexIn(settings)])
  return {
    key: 'blockedMarketplaces',
    place,
    cause: `blockedMarketplaces in ${place} blocks Carryover's marketplace.`,
    fix: `An admin removes or narrows the entry ${entry} of blockedMarketplaces in ${place}.`,
  }
}

/** A rule for a setting whose last value decides. */
function whenSet(key: string, isSet: (settings: Settings) => boolean, effect: string, fix: string): Rule {
  return ({ layers, policy }) => {
    const place = isSet(policy) && lastLayer(layers, isSet)?.place
    return place
      ? { key, place, cause: `${key} in ${place} ${effect}.`, fix: fix.replace('PLACE', () => place) }
      : undefined
  }
}

const hooksDisabled = whenSet(
  'disableAllHooks',
  (settings) => settings.disableAllHooks === true,
  'turns off every mod, managed ones too',
  'An admin removes it from PLACE; "allowManagedHooksOnly": true in its place still stops the hooks of users and projects.',
)

const pluginDisabled = whenSet(
  'enabledPlugins',
  (settings) => asObject(settings.enabledPlugins)[PLUGIN_ID] === false,
  `sets ${PLUGIN_ID} to false`,
  `An admin sets "${PLUGIN_ID}": true under enabledPlugins in PLACE, or removes that entry.`,
)

const clientHeldBack = whenSet(
  'requiredMaximumVersion',
  ({ requiredMaximumVersion }) => isOlder(versionIn(requiredMaximumVersion) ?? OLDEST_CLIENT, OLDEST_CLIENT),
  `holds Claude Code below ${OLDEST_CLIENT}, the oldest that Carryover runs on`,
  `An admin raises it to ${OLDEST_CLIENT} or later in PLACE.`,
)

const INSTALL_AS_MANAGED =
  'Have Carryover installed in the managed settings: "carryover setup --scope managed" shows how.'

const managedHooksOnly = whenSet(
  'allowManagedHooksOnly',
  (settings) => settings.allowManagedHooksOnly === true,
  'stops mods that a user installs',
  INSTALL_AS_MANAGED,
)

const guardRefusesMods = whenSet(
  'allowManagedModsOnly',
  ({ pluginConfigs }) =>
    GUARD_IDS.some((id) => asObject(asObject(asObject(pluginConfigs)[id]).options).allowManagedModsOnly === true),
  'stops mods that a user installs',
  INSTALL_AS_MANAGED,
)

// It is an option of the guard, so it goes when the guard does.
const managedModsOnly: Rule = (subject) => (unseatsGuard(subject.policy) ? undefined : guardRefusesMods(subject))

const EVERY_INSTALL = [allowlist, blocklist, hooksDisabled, pluginDisabled, clientHeldBack]
const RULES = { managed: EVERY_INSTALL, user: [...EVERY_INSTALL, managedHooksOnly, managedModsOnly] }

/** What in these managed layers keeps the plugin from loading, when it comes from this marketplace source. */
export function blockersIn(layers: readonly Layer[], source: Settings, installedBy: 'managed' | 'user'): Blocker[] {
  const subject = { layers, policy: inForce(layers), source }
  return RULES[installedBy].flatMap((rule) => rule(subject) ?? [])
}
