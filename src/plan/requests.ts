// The texts for a step that only an organization's admin, or a Windows Administrator, can take.
import { decode } from '../../platforms/decode.ts'
import type { Host } from '../../platforms/platform.ts'
import { wrap } from '../../platforms/wrap.ts'
import requestTemplate from '../../templates/admin-request.txt?raw'
import type { Diagnosis, Source } from '../policy/diagnosis.ts'
import { NAME, PLUGIN_ID, VERSION } from '../policy/identity.ts'
import type { Settings } from '../policy/settings.ts'
import { marketplacesKey, withEntries } from './entries.ts'
import { fill } from './fill.ts'
import { jsonText } from './json.ts'
import { MANAGED_FILE, PLUGIN_FOLDER } from './layout.ts'
import { type Change, isShared, type Plan } from './plan.ts'
import type { PluginFiles } from './plugin-files.ts'

const CONSOLE = 'the server-managed settings (Admin Settings > Claude Code > Managed settings on claude.ai)'

/** Read from the code that the admin would deploy, so that the request cannot fall behind it. */
export function hooksAndCalls(plugin: PluginFiles): { hooks: string[]; calls: string[] } {
  const code = decode(plugin.get('hooks/register.js') ?? new Uint8Array())
  const all = (pattern: RegExp): string[] =>
    [...new Set(Array.from(code.matchAll(pattern), ([, name = '']) => name))].sort()
  return { hooks: all(/\bon\d*\(\s*"([\w.*]+)"/g), calls: all(/\$\d*\.(\w+(?:\.\w+)+)\(/g) }
}

/** Where the entries count on this machine, and the export that writes them there. */
function destination({ winner, helperPlace, host }: Diagnosis): [place: string, exportArguments?: string] {
  if (helperPlace) return [`the output of the policyHelper that ${helperPlace} names`]
  const place = winner?.layers[0]?.place
  switch (winner?.kind) {
    case 'profile':
      return [`the configuration profile that installs ${place}, not a second one`, 'mobileconfig --merge PROFILE']
    case 'registry':
      return [`the JSON in the Settings value of ${place}`, 'reg --merge CURRENT.reg']
    case 'windows-files':
      return [`${place}`]
    case 'files':
      return [host.platform.join(host.platform.managedFolder, MANAGED_FILE)]
    default:
      return [CONSOLE]
  }
}

/** Our entries, spelled as the policy in force spells its keys. */
export function entriesForPolicy({ host, winner }: Diagnosis): Settings {
  const { platform } = host
  const source = { source: 'directory', path: platform.join(platform.managedFolder, PLUGIN_FOLDER.managed) } as const
  return withEntries({ [marketplacesKey(winner?.layers[0]?.settings ?? {})]: {} }, { source })
}

export function adminRequest(diagnosis: Diagnosis, plugin: PluginFiles): string {
  const { platform } = diagnosis.host
  const { hooks, calls } = hooksAndCalls(plugin)
  const [place, exportArguments] = destination(diagnosis)
  const filesFormat = platform.elevation === 'sudo' ? 'script' : 'intune'
  const tips = [
    exportArguments && `"carryover export ${exportArguments} --out DIR" makes the change of step 1 for you.`,
    place === CONSOLE &&
      'To serve it from git and skip step 2, use "carryover export server --source GIT_URL --merge CURRENT.json --out DIR".',
  ]
  const blockers = diagnosis.blockers.map(({ cause, mend }, index) => `${index + 3}. ${cause} ${mend}`)
  const text = fill(requestTemplate, {
    version: VERSION,
    hooks: hooks.join(', '),
    calls: calls.join(', '),
    place,
    entries: jsonText(entriesForPolicy(diagnosis)).trimEnd().replace(/^/gm, '    '),
    folder: platform.join(platform.managedFolder, PLUGIN_FOLDER.managed),
    filesFormat,
    more: [...blockers, ...tips]
      .filter(Boolean)
      .map((paragraph) => `${paragraph}\n\n`)
      .join(''),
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
