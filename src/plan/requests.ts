// The texts for a step that only an organization's admin, or a Windows Administrator, can take.

import type { Host } from '../../platforms/platform.ts'
import requestTemplate from '../../templates/admin-request.txt?raw'
import type { Diagnosis, Source } from '../policy/diagnosis.ts'
import { directorySource, managedFile, managedPluginFolder } from '../policy/places.ts'
import type { Settings } from '../policy/settings.ts'
import { NAME, PLUGIN_ID, VERSION } from '../product/identity.ts'
import { decode } from '../shared/decode.ts'
import { fill } from '../shared/fill.ts'
import { wrap } from '../shared/printable.ts'
import { marketplacesKey, withEntries } from './entries.ts'
import { jsonText } from './json.ts'
import { PLUGIN_FOLDER } from './layout.ts'
import { type Change, isShared, type Plan } from './plan.ts'
import type { PluginFiles } from './plugin-files.ts'

const CONSOLE = 'the server-managed settings (Admin Settings > Claude Code > Managed settings on claude.ai)'

const FIRST_SERVER_POLICY =
  'Any server-managed setting hides MDM and file policies. If some of our machines have those, add the entries there instead.'

/** Read from the code that the admin would deploy, so that the request cannot fall behind it. */
function hooksAndCalls(plugin: PluginFiles): { hooks: string[]; calls: string[] } {
  const code = decode(plugin.get('hooks/register.js') ?? new Uint8Array())
  const all = (pattern: RegExp): string[] =>
    [...new Set(Array.from(code.matchAll(pattern), ([, name = '']) => name))].sort()
  return { hooks: all(/\bon\d*\(\s*"([\w.*]+)"/g), calls: all(/\$\d*\.(\w+(?:\.\w+)+)\(/g) }
}

const exporting = (words: string): string => `"carryover export ${words} --out DIR"`

/** Where the entries count on this machine, and the export that saves the admin the handwork. */
function destination({ winner, helperPlace, host: { platform } }: Diagnosis): [place: string, shortcut: string] {
  const script = exporting(platform.elevation === 'sudo' ? 'script' : 'intune')
  const filesAlone = `${script} makes a script that does step 2.`
  if (helperPlace) return [`the output of the policyHelper that ${helperPlace} names`, filesAlone]
  const place = winner?.layers[0]?.place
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
export function entriesForPolicy({ host, winner }: Diagnosis): Settings {
  const { platform } = host
  const source = directorySource(managedPluginFolder(platform))
  return withEntries({ [marketplacesKey(winner?.layers[0]?.settings ?? {})]: {} }, { source })
}

export function adminRequest(diagnosis: Diagnosis, plugin: PluginFiles): string {
  const { platform } = diagnosis.host
  const { hooks, calls } = hooksAndCalls(plugin)
  const [place, shortcut] = destination(diagnosis)
  const blockers = diagnosis.blockers.map(({ cause, fix }, index) => `${index + 3}. ${cause} ${fix}`)
  const text = fill(requestTemplate, {
    version: VERSION,
    hooks: hooks.join(', '),
    calls: calls.join(', '),
    place,
    entries: jsonText(entriesForPolicy(diagnosis)).trimEnd().replace(/^/gm, '    '),
    folder: managedPluginFolder(platform),
    more: [...blockers, ...(diagnosis.winner ? [] : [FIRST_SERVER_POLICY]), shortcut].join('\n\n'),
  })
  return wrap(text).trimEnd()
}

export function removalRequest(sources: Source[]): string {
  const places = sources.map(({ kind, name }) => (kind === 'server' ? CONSOLE : name)).join(' and from ')
  return wrap(
    `Ask your admin to remove these from ${places}: "${PLUGIN_ID}" in enabledPlugins, appendPlugins and ` +
      `pluginConfigs, and "${NAME}" in extraKnownMarketplaces.`,
  )
}

function stepsFor(change: Change, { folder }: Plan, { platform }: Host, copyAt?: string): string[] {
  const path = platform.join(folder, change.path)
  if (change.kind === 'reclaim') return [`Copy ${copyAt ?? 'dist\\plugin of the Carryover package'} to ${path}`]
  if (change.kind === 'clear' && change.path === PLUGIN_FOLDER.managed) return [`Delete the folder ${path}`]
  if (change.kind !== 'file' || !isShared(change)) return []
  return [change.after ? `Save this as ${path}\n\n${decode(change.after).trimEnd()}` : `Delete ${path}`]
}

/** A managed plan as steps by hand, unwrapped for copying. `copyAt` is a folder that holds the plugin. */
export function administratorSteps(plan: Plan, host: Host, command: 'setup' | 'uninstall', copyAt?: string): string {
  const steps = plan.changes.flatMap((change) => stepsFor(change, plan, host, copyAt))
  return [
    `An Administrator can run "carryover ${command}" in an elevated terminal, or do this:`,
    ...steps.map((step, index) => `${index + 1}. ${step}`),
  ].join('\n\n')
}
