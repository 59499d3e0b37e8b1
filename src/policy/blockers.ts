import { OLDEST_CLIENT } from '../product/identity.ts'
import { commandFor, type PluginSpec } from '../product/plugin.ts'
import { isOlder, versionIn } from './client.ts'
import type { Blocker, Layer } from './diagnosis.ts'
import { GUARD_IDS, unseatsGuard } from './guard.ts'
import { inForce, lastLayer } from './in-force.ts'
import { admits, blocks } from './marketplace-match.ts'
import { asArray, asObject, type Settings, spellingIn } from './settings.ts'

interface Subject {
  plugin: PluginSpec
  layers: readonly Layer[]
  policy: Settings
  source: Settings
}

type Rule = (subject: Subject) => Blocker | undefined

const allowlist: Rule = ({ plugin, layers, policy, source }) => {
  const layer = lastLayer(layers, (settings) => 'strictKnownMarketplaces' in settings)
  if (!layer || asArray(policy.strictKnownMarketplaces).some((entry) => admits(entry, source))) return undefined
  const { place, settings } = layer
  const key = spellingIn(settings, 'strictKnownMarketplaces')
  const text = JSON.stringify(source)
  return {
    key,
    place,
    cause: `${key} in ${place} does not allow ${plugin.title}'s marketplace.`,
    fix: Array.isArray(settings[key])
      ? `An admin adds ${text} to ${key} in ${place}.`
      : `An admin makes ${key} in ${place} a list that holds ${text}.`,
    entry: { [key]: [source] },
  }
}

const blocklist: Rule = ({ plugin, layers, source }) => {
  const indexIn = (settings: Settings): number =>
    asArray(settings.blockedMarketplaces).findIndex((entry) => blocks(entry, source))
  const layer = lastLayer(layers, (settings) => indexIn(settings) >= 0)
  if (!layer) return undefined
  const { place, settings } = layer
  const entry = JSON.stringify(asArray(settings.blockedMarketplaces)[indexIn(settings)])
  return {
    key: 'blockedMarketplaces',
    place,
    cause: `blockedMarketplaces in ${place} blocks ${plugin.title}'s marketplace.`,
    fix: `An admin removes or narrows the entry ${entry} of blockedMarketplaces in ${place}.`,
  }
}

/** The blocker for a setting whose last value decides. */
function whenSet(
  { layers, policy }: Subject,
  key: string,
  isSet: (settings: Settings) => boolean,
  effect: string,
  fix: string,
): Blocker | undefined {
  const place = isSet(policy) && lastLayer(layers, isSet)?.place
  return place
    ? { key, place, cause: `${key} in ${place} ${effect}.`, fix: fix.replace('PLACE', () => place) }
    : undefined
}

const hooksDisabled: Rule = (subject) =>
  whenSet(
    subject,
    'disableAllHooks',
    (settings) => subject.plugin.hasHooks && settings.disableAllHooks === true,
    `turns off every ${hookKind(subject.plugin)}, managed ones too`,
    'An admin removes it from PLACE; "allowManagedHooksOnly": true in its place still stops the hooks of users and projects.',
  )

const pluginDisabled: Rule = (subject) =>
  whenSet(
    subject,
    'enabledPlugins',
    (settings) => asObject(settings.enabledPlugins)[subject.plugin.id] === false,
    `sets ${subject.plugin.id} to false`,
    `An admin sets "${subject.plugin.id}": true under enabledPlugins in PLACE, or removes that entry.`,
  )

const clientHeldBack: Rule = (subject) =>
  whenSet(
    subject,
    'requiredMaximumVersion',
    ({ requiredMaximumVersion }) =>
      subject.plugin.isMod && isOlder(versionIn(requiredMaximumVersion) ?? OLDEST_CLIENT, OLDEST_CLIENT),
    `holds Claude Code below ${OLDEST_CLIENT}, the oldest that Carryover runs on`,
    `An admin raises it to ${OLDEST_CLIENT} or later in PLACE.`,
  )

export const hookKind = ({ isMod }: PluginSpec): string => (isMod ? 'mod' : 'hook')

const installAsManaged = (plugin: PluginSpec): string =>
  `Have ${plugin.title} installed in the managed settings: ${commandFor(plugin, 'setup --scope managed')} shows how.`

const managedHooksOnly: Rule = (subject) =>
  whenSet(
    subject,
    'allowManagedHooksOnly',
    (settings) => subject.plugin.hasHooks && settings.allowManagedHooksOnly === true,
    `stops ${hookKind(subject.plugin)}s that a user installs`,
    installAsManaged(subject.plugin),
  )

const refusesMods = ({ pluginConfigs }: Settings): boolean =>
  GUARD_IDS.some((id) => asObject(asObject(asObject(pluginConfigs)[id]).options).allowManagedModsOnly === true)

// It is an option of the guard, so it goes when the guard does.
const managedModsOnly: Rule = (subject) =>
  whenSet(
    subject,
    'allowManagedModsOnly',
    (settings) => subject.plugin.isMod && !unseatsGuard(subject.policy) && refusesMods(settings),
    'stops mods that a user installs',
    installAsManaged(subject.plugin),
  )

const EVERY_INSTALL = [allowlist, blocklist, hooksDisabled, pluginDisabled, clientHeldBack]
const RULES = { managed: EVERY_INSTALL, user: [...EVERY_INSTALL, managedHooksOnly, managedModsOnly] }

/** What in these managed layers keeps the plugin from loading, when it comes from this marketplace source. */
export function blockersIn(
  plugin: PluginSpec,
  layers: readonly Layer[],
  source: Settings,
  installedBy: 'managed' | 'user',
): Blocker[] {
  const subject = { plugin, layers, policy: inForce(layers), source }
  return RULES[installedBy].flatMap((rule) => rule(subject) ?? [])
}
