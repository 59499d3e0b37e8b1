// The sh scripts of an export. Each is one text for macOS and Linux, around the plan's own shell form.

import { linux } from '../../../platforms/linux.ts'
import { macos } from '../../../platforms/macos.ts'
import type { Platform } from '../../../platforms/platform.ts'
import check from '../../../templates/export/sh/check.sh?raw'
import folders from '../../../templates/export/sh/folders.sh?raw'
import foundEmpty from '../../../templates/export/sh/found-empty.sh?raw'
import frame from '../../../templates/export/sh/frame.sh?raw'
import inspect from '../../../templates/export/sh/inspect.sh?raw'
import install from '../../../templates/export/sh/install.sh?raw'
import jamfAttribute from '../../../templates/export/sh/jamf-attribute.sh?raw'
import otherUsers from '../../../templates/export/sh/other-users.sh?raw'
import overrides from '../../../templates/export/sh/overrides.sh?raw'
import platforms from '../../../templates/export/sh/platforms.sh?raw'
import preconditions from '../../../templates/export/sh/preconditions.sh?raw'
import uninstall from '../../../templates/export/sh/uninstall.sh?raw'
import unpack from '../../../templates/export/sh/unpack.sh?raw'
import verdict from '../../../templates/export/sh/verdict.sh?raw'
import { fleetRemovalPlan } from '../../plan/fleet.ts'
import { PLUGIN_FOLDER } from '../../plan/layout.ts'
import { printLiterally, quote, SHELL_FUNCTIONS, shellChecks, shellSteps } from '../../plan/shell.ts'
import { CARRYOVER } from '../../product/plugin.ts'
import { type Cargo, installPlan } from '../plans.ts'
import type { Artifact } from '../rendering.ts'
import type { Request } from '../request.ts'
import { pack } from './pack.ts'
import { scriptFile } from './script-file.ts'
import { filled } from './slots.ts'

// The body is not indented, because it holds files word for word.
const shellFunction = (name: string, body: string): string => `    ${name}() {\n${body}\n    }`

function script(path: string, sections: string[]): Artifact {
  return scriptFile(path, filled(frame, { sections: [SHELL_FUNCTIONS, ...sections].join('\n').trimEnd() }), 0o755)
}

/** Sets `folder`, and defines each platform's own functions. */
async function byPlatform(functionsFor: (platform: Platform) => Promise<string>[]): Promise<string> {
  const joined = async (platform: Platform): Promise<string> => (await Promise.all(functionsFor(platform))).join('\n')
  return filled(platforms, {
    macosFolder: quote(macos.managedFolder),
    macosFunctions: await joined(macos),
    linuxFolder: quote(linux.managedFolder),
    linuxFunctions: await joined(linux),
  })
}

const differences = async (request: Request, platform: Platform, cargo: Cargo): Promise<string> =>
  shellFunction('differences', await shellChecks(installPlan(request, platform, cargo)))

function checkSections(cargo: Cargo): string[] {
  if (cargo === 'plugin') return [filled(folders), filled(verdict, { checks: 'folder_faults; differences' })]
  const checks = 'higher_sources; blocking_keys; folder_faults; differences'
  return [filled(folders), filled(overrides), filled(verdict, { checks })]
}

async function installScript(request: Request, cargo: Cargo): Promise<Artifact> {
  const payloads = [...request.plugin.files].map(([name, bytes], index) => ({
    path: `${PLUGIN_FOLDER.managed}/${name}`,
    command: `plugin_file_${index}`,
    definition: `# ${name}\nplugin_file_${index}() {\n  unpack <<'END_OF_FILE'\n${pack(bytes)}\nEND_OF_FILE\n}\n`,
  }))
  const print = (bytes: Uint8Array, path: string): string =>
    payloads.find((payload) => payload.path === path)?.command ?? printLiterally(bytes)
  const apply = async (platform: Platform): Promise<string> =>
    shellFunction('apply', await shellSteps(installPlan(request, platform, cargo), print))
  return script('install.sh', [
    await byPlatform((platform) => [apply(platform), differences(request, platform, cargo)]),
    filled(preconditions),
    ...checkSections(cargo),
    filled(foundEmpty),
    filled(unpack),
    ...payloads.map(({ definition }) => definition),
    filled(install),
  ])
}

async function reportScript(path: string, report: string, request: Request, cargo: Cargo): Promise<Artifact> {
  const functions = await byPlatform((platform) => [differences(request, platform, cargo)])
  return script(path, [functions, ...checkSections(cargo), filled(report)])
}

async function uninstallScript(): Promise<Artifact> {
  const apply = async ({ managedFolder }: Platform): Promise<string> =>
    shellFunction('apply', await shellSteps(fleetRemovalPlan(managedFolder, CARRYOVER)))
  const functions = await byPlatform((platform) => [apply(platform)])
  return script('uninstall.sh', [
    functions,
    ...[preconditions, otherUsers, foundEmpty, uninstall].map((template) => filled(template)),
  ])
}

export const checkScript = (request: Request, cargo: Cargo = 'plugin and drop-in'): Promise<Artifact> =>
  reportScript('check.sh', check, request, cargo)

/** Tells the Ansible role, as JSON, what it cannot see through its own modules. */
export const inspectScript = async (): Promise<Artifact> =>
  script('inspect.sh', [
    await byPlatform(() => []),
    ...[preconditions, otherUsers, foundEmpty, inspect].map((template) => filled(template)),
  ])

export const shellScripts = (request: Request, cargo: Cargo): Promise<Artifact[]> =>
  Promise.all([
    installScript(request, cargo),
    checkScript(request, cargo),
    uninstallScript(),
    reportScript('jamf-extension-attribute.sh', jamfAttribute, request, cargo),
  ])
