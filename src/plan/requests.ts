// The texts for a step that only an organization's admin, or a Windows Administrator, can take.

import requestTemplate from '../../templates/admin-request.txt?raw'
import aboutCarryover from '../../templates/admin-request-carryover.txt?raw'
import type { Diagnosis, Situation, Source } from '../policy/diagnosis.ts'
import { GATEWAY_LOGIN, GATEWAY_PLACE } from '../policy/login.ts'
import { directorySource, layoutOf, managedFile, managedPluginFolder } from '../policy/places.ts'
import type { Settings } from '../policy/settings.ts'
import { jsonText } from '../policy/settings.ts'
import { commandFor, isCarryover, type Pins, type Plugin, type PluginSpec } from '../product/plugin.ts'
import { decode, fill, wrap } from '../shared/text.ts'
import { marketplacesKey, withEntries } from './entries.ts'
import { type Change, isShared, type Plan } from './plan.ts'

const CONSOLE = 'the server-managed settings (Admin Settings > Claude Code > Managed settings on claude.ai)'

const FIRST_SERVER_POLICY =
  'Any server-managed setting hides MDM and file policies. If some of our machines have those, add the entries there instead.'

/** Carryover's hooks and calls are read from the code that the admin would deploy, so that they cannot fall behind it. */
function introduction(plugin: Plugin): string {
  if (!isCarryover(plugin)) {
    const need = plugin.guardedEvents.length > 0 ? ` Only then does it get ${plugin.guardedHooks}.` : ''
    return `I would like our policy to name the plugin ${plugin.name} ${plugin.version}.${need} "claude plugin validate" lists what it hooks and runs.`
  }
  const code = decode(plugin.files.get('hooks/register.js') ?? new Uint8Array())
  const all = (pattern: RegExp): string =>
    [...new Set(Array.from(code.matchAll(pattern), ([, name = '']) => name))].sort().join(', ')
  const [hooks, calls] = [all(/\bon\d*\(\s*"([\w.*]+)"/g), all(/\$\d*\.(\w+(?:\.\w+)+)\(/g)]
  return fill(aboutCarryover, { version: plugin.version, hooks, calls }).trimEnd()
}

/** Where the entries count on this machine, and the export that saves the admin the handwork. */
function destination({
  plugin,
  login,
  winner,
  helperPlace,
  host: { platform },
}: Diagnosis): [place: string, shortcut: string] {
  const exporting = (words: string): string => commandFor(plugin, `export ${words} --out DIR`)
  const script = exporting(platform.elevation === 'sudo' ? 'script' : 'intune')
  const filesAlone = `${script} makes a script that does step 2.`
  if (helperPlace) return [`the output of the policyHelper that ${helperPlace} names`, filesAlone]
  const place = winner?.layers[0]?.place
  if (login === GATEWAY_LOGIN && (winner?.kind ?? 'server') === 'server') return [GATEWAY_PLACE, filesAlone]
  switch (winner?.kind) {
    case 'profile':
      return [
        `the configuration profile that installs ${place}, not a second one`,
        `${exporting('mobileconfig --merge PROFILE')} prepares both steps.`,
      ]
    case 'registry':
      return [
        `the JSON in the Settings value of ${place}`,
        `${exporting('reg --merge CURRENT.reg')} prepares step 1, and step 2 for Windows itself.`,
      ]
    case 'windows-files':
      return [`${place}`, filesAlone]
    case 'files':
      return [managedFile(platform), `${script} makes a script that does both steps, with a drop-in of its own.`]
    default:
      return [
        CONSOLE,
        `${exporting('server --source GIT_URL --merge CURRENT.json')} prepares entries that fetch the plugin from your git server instead, so that step 2 is not needed. Otherwise ${filesAlone}`,
      ]
  }
}

/** Our entries, spelled as the policy in force spells its keys. */
export function entriesForPolicy({ plugin, host, winner }: Diagnosis, options?: Pins): Settings {
  const { platform } = host
  const source = directorySource(managedPluginFolder(platform, plugin))
  return withEntries({ [marketplacesKey(winner?.layers[0]?.settings ?? {})]: {} }, { plugin, source, options })
}

export function adminRequest(diagnosis: Diagnosis, plugin: Plugin, pins?: Pins): string {
  const { platform } = diagnosis.host
  const [place, shortcut] = destination(diagnosis)
  const blockers = diagnosis.blockers.map(({ cause, fix }, index) => `${index + 3}. ${cause} ${fix}`)
  const text = fill(requestTemplate, {
    title: plugin.title,
    introduction: introduction(plugin),
    doctor: commandFor(plugin, 'doctor'),
    place,
    entries: jsonText(entriesForPolicy(diagnosis, pins)).trimEnd().replace(/^/gm, '    '),
    folder: managedPluginFolder(platform, plugin),
    more: [...blockers, ...(diagnosis.winner ? [] : [FIRST_SERVER_POLICY]), shortcut].join('\n\n'),
  })
  return wrap(text).trimEnd()
}

export function removalRequest(plugin: PluginSpec, sources: Source[]): string {
  const places = sources
    .map(({ kind, name }) => (kind === 'server' && name !== GATEWAY_PLACE ? CONSOLE : name))
    .join(' and from ')
  return wrap(
    `Ask your admin to remove these from ${places}: "${plugin.id}" in enabledPlugins, appendPlugins and ` +
      `pluginConfigs, and "${plugin.marketplace}" in extraKnownMarketplaces.`,
  )
}

function stepsFor(change: Change, { folder }: Plan, { host, plugin }: Situation, copyAt?: string): string[] {
  const path = host.platform.join(folder, change.path)
  if (change.kind === 'reclaim')
    return [
      `Copy ${copyAt ?? (isCarryover(plugin) ? 'dist\\plugin of the Carryover package' : "the plugin's folder, with a marketplace.json that lists it,")} to ${path}`,
    ]
  if (change.kind === 'clear' && change.path === layoutOf(plugin).pluginFolder.managed)
    return [`Delete the folder ${path}`]
  if (change.kind !== 'file' || !isShared(change)) return []
  return [change.after ? `Save this as ${path}\n\n${decode(change.after).trimEnd()}` : `Delete ${path}`]
}

/** A managed plan as steps by hand, unwrapped for copying. `copyAt` is a folder that holds the plugin. */
export function administratorSteps(
  plan: Plan,
  situation: Situation,
  command: 'setup' | 'uninstall',
  copyAt?: string,
): string {
  const steps = plan.changes.flatMap((change) => stepsFor(change, plan, situation, copyAt))
  return [
    `An Administrator can run ${commandFor(situation.plugin, command)} in an elevated terminal, or do this:`,
    ...steps.map((step, index) => `${index + 1}. ${step}`),
  ].join('\n\n')
}
