// The sh scripts of an export. Each is one text for macOS and Linux, around the plan's own shell form.
import { linux } from '../../../platforms/linux.ts'
import { macos } from '../../../platforms/macos.ts'
import type { Platform } from '../../../platforms/platform.ts'
import check from '../../../templates/export/sh/check.sh?raw'
import downgrade from '../../../templates/export/sh/downgrade.sh?raw'
import evidence from '../../../templates/export/sh/evidence.sh?raw'
import files from '../../../templates/export/sh/files.sh?raw'
import frame from '../../../templates/export/sh/frame.sh?raw'
import inspect from '../../../templates/export/sh/inspect.sh?raw'
import install from '../../../templates/export/sh/install.sh?raw'
import named from '../../../templates/export/sh/named.sh?raw'
import preconditions from '../../../templates/export/sh/preconditions.sh?raw'
import uninstall from '../../../templates/export/sh/uninstall.sh?raw'
import version from '../../../templates/export/sh/version.sh?raw'
import type { Plan } from '../../plan/plan.ts'
import { quote, SHELL_FUNCTIONS, shellChecks, shellSteps } from '../../plan/shell.ts'
import { isCarryover } from '../../product/plugin.ts'
import { type Artifact, artifact } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'
import {
  type Cargo,
  dropInFile,
  filled,
  filledFor,
  isPaused,
  pluginFileNames,
  pluginFiles,
  SHARED_SUBFOLDERS,
  type Write,
} from './install.ts'
import { indented, pack, withinLimit } from './script-text.ts'

const PRINT = 'printf \'%s\\n\' "$line"'

/** How each kind of check gives its line. The two consoles take a report only from a script that exits 0. */
const REPORTS = {
  'check.sh': `${PRINT}\n[ "$verdict" != 'not compliant' ]`,
  'intune-custom-attribute.sh': PRINT,
  'jamf-extension-attribute.sh': `printf '<result>%s</result>\\n' "$(printf %s "$line" | tr '<>&' '???')"`,
}

const NO_EVIDENCE = `weigh_evidence() {\n  verdict=unconfirmed facts='' reason='{{whenFilesAlone}}'\n}\n`

// The steps name paths below `$folder`, which the script sets for the platform that it finds itself on.
const planOf = (changes: Write[]): Plan => ({ scope: 'managed', folder: '', changes })

type DropInFunction = 'write_drop_in' | 'drop_in_faults'

async function script(
  path: string,
  request: PluginRequest,
  sections: string[],
  [cargo, ...needed]: [Cargo?, ...DropInFunction[]] = [],
): Promise<Artifact> {
  const functionsOn = async (platform: Platform): Promise<string> => {
    const plan = planOf(cargo === 'plugin' ? [] : [dropInFile(request, platform)])
    const bodies = { write_drop_in: await shellSteps(plan), drop_in_faults: await shellChecks(plan) }
    // A body is not indented, because it holds a file word for word.
    return needed.map((name) => `    ${name}() {\n${bodies[name] || ':'}\n    }`).join('\n')
  }
  const text = filledFor(request, frame, {
    functions: SHELL_FUNCTIONS,
    macosFolder: quote(macos.managedFolder),
    macosFunctions: await functionsOn(macos),
    linuxFolder: quote(linux.managedFolder),
    linuxFunctions: await functionsOn(linux),
    sections: sections.join('\n').trimEnd(),
  })
  return artifact(path, text, 0o755)
}

export const fileNameWords = (request: PluginRequest): string =>
  indented(pluginFileNames(request).map(quote).join(' \\\n'), 4)

const fileChecks = async (request: PluginRequest): Promise<string> =>
  filledFor(request, files, {
    fileNames: fileNameWords(request),
    checks: indented(await shellChecks(planOf(pluginFiles(request))), 2),
    sharedFolders: SHARED_SUBFOLDERS.map((name) => `"$folder/${name}"`).join(' '),
  })

/** Lines that stop a script which has set `folder`, if it would replace a newer version. */
export const refuseDowngrade = (request: PluginRequest): string => filledFor(request, `${version}\n${downgrade}`)

export async function installScript(request: PluginRequest, cargo: Cargo): Promise<Artifact> {
  const writes = pluginFiles(request)
  const printers = new Map(writes.map(({ path }, index) => [path, `plugin_file_${index}`]))
  const payloads = writes.map(
    ({ path, after }) => `${printers.get(path)}() {\n  unpack <<'END_OF_FILE'\n${pack(after)}\nEND_OF_FILE\n}\n`,
  )
  const steps = await shellSteps(planOf(writes), (_, path) => printers.get(path) ?? '')
  const sections = [
    filledFor(request, preconditions),
    refuseDowngrade(request),
    await fileChecks(request),
    filledFor(request, install, { payloads: payloads.join('\n'), steps }),
  ]
  return script('install.sh', request, sections, [cargo, 'write_drop_in', 'drop_in_faults'])
}

export async function checkScript(
  request: PluginRequest,
  cargo: Cargo = 'plugin and drop-in',
  path: keyof typeof REPORTS = 'check.sh',
): Promise<Artifact> {
  const slots = {
    isPaused: isPaused(request, cargo),
    // A profile's removal shows only in the folder that held it.
    profileFolders: cargo === 'plugin' ? '"$preferences" "$preferences"/*/' : '',
  }
  const sections = [
    filledFor(request, version),
    await fileChecks(request),
    isCarryover(request.plugin) ? filledFor(request, evidence, slots) : filled(NO_EVIDENCE),
    filledFor(request, check, { report: REPORTS[path] }),
  ]
  return script(path, request, sections, [cargo, 'drop_in_faults'])
}

export const uninstallScript = (request: PluginRequest): Promise<Artifact> =>
  script('uninstall.sh', request, [filledFor(request, `${preconditions}\n${named}\n${uninstall}`)])

/** Tells the Ansible role, as JSON, what it cannot see through its own modules. */
export async function inspectScript(request: PluginRequest): Promise<Artifact> {
  const sections = [filledFor(request, `${preconditions}\n${version}`), await fileChecks(request)]
  return script('inspect.sh', request, [...sections, filledFor(request, inspect)], ['plugin', 'drop_in_faults'])
}

/** The scripts that an MDM takes. */
export async function shellScripts(request: PluginRequest, cargo: Cargo): Promise<Artifact[]> {
  const checks = (Object.keys(REPORTS) as (keyof typeof REPORTS)[]).map((path) => checkScript(request, cargo, path))
  return (await Promise.all([installScript(request, cargo), uninstallScript(request), ...checks])).map(withinLimit)
}
