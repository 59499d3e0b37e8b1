// A managed plan as the three PowerShell scripts that Intune takes.

import { windows } from '../../../platforms/windows.ts'
import access from '../../../templates/export/powershell/access.ps1?raw'
import changes from '../../../templates/export/powershell/changes.ps1?raw'
import checks from '../../../templates/export/powershell/checks.ps1?raw'
import detect from '../../../templates/export/powershell/detect.ps1?raw'
import frame from '../../../templates/export/powershell/frame.ps1?raw'
import overrides from '../../../templates/export/powershell/overrides.ps1?raw'
import remediate from '../../../templates/export/powershell/remediate.ps1?raw'
import uninstall from '../../../templates/export/powershell/uninstall.ps1?raw'
import { sha256 } from '../../plan/bytes.ts'
import { fleetRemovalPlan } from '../../plan/fleet.ts'
import { PLUGIN_FOLDER } from '../../plan/layout.ts'
import type { Change, Plan } from '../../plan/plan.ts'
import { decode } from '../../shared/decode.ts'
import { type Cargo, installPlan } from '../plans.ts'
import type { Artifact } from '../rendering.ts'
import type { Request } from '../request.ts'
import { asciiJson } from './ascii-json.ts'
import { pack } from './pack.ts'
import { scriptFile } from './script-file.ts'
import { filled, indented, SHARED_SUBFOLDERS } from './slots.ts'

const FOLDER_COMMANDS = { reclaim: 'Reset-Folder', clear: 'Clear-Folder', prune: 'Remove-EmptyFolder' }

// Only our own paths, digests and base64 are ever quoted. What the admin typed travels packed.
const quoted = (text: string): string => `'${text}'`

const SLOTS = {
  sharedFolders: SHARED_SUBFOLDERS.map(quoted).join(', '),
  pluginFolderPattern: PLUGIN_FOLDER.managed.replaceAll('/', '[\\\\/]+'),
}

async function step(change: Change): Promise<string> {
  const path = quoted(change.path)
  if (change.kind !== 'file') return `${FOLDER_COMMANDS[change.kind]} ${path}`
  if (!change.after) return `Remove-ManagedFile ${path}`
  const command = `Set-ManagedFile ${path} '${await sha256(change.after)}' '\n${pack(change.after)}'`
  if (change.role !== 'settings') return command
  const forReviewers = asciiJson(JSON.parse(decode(change.after)), 2).replace(/^/gm, '# ')
  return `${forReviewers}\n${command}`
}

async function test(change: Change): Promise<string> {
  if (change.kind !== 'file' || !change.after) return `Get-FolderFault ${quoted(change.path)}`
  return `Get-FileFault ${quoted(change.path)} '${await sha256(change.after)}'`
}

const linesOf = async (plan: Plan, render: (change: Change) => Promise<string>): Promise<string> =>
  indented((await Promise.all(plan.changes.map(render))).join('\n'), 4)

function script(path: string, failure: string, sections: string[], main: string): Artifact {
  const text = filled(frame, {
    folder: windows.managedFolder.split('\\').slice(1).map(quoted).join(', '),
    sections: [filled(access, SLOTS), ...sections].join('\n').trimEnd(),
    main: main.trimEnd(),
    failure,
  })
  return scriptFile(path, text.replaceAll('\n', '\r\n'))
}

export async function powershellScripts(request: Request, cargo: Cargo): Promise<Artifact[]> {
  const plan = installPlan(request, windows, cargo)
  const ownChecks = filled(checks, { differences: await linesOf(plan, test) })
  const checking = cargo === 'plugin' ? [ownChecks] : [ownChecks, filled(overrides, SLOTS)]
  const verdict = {
    checks: `${cargo === 'plugin' ? '' : 'Get-HigherSources; Get-BlockingKeys; '}Get-FolderFaults; Get-Differences`,
  }
  const installing = filled(changes, { ...SLOTS, steps: await linesOf(plan, step) })
  const removing = filled(changes, {
    ...SLOTS,
    steps: await linesOf(fleetRemovalPlan(plan.folder, request.plugin), step),
  })
  return [
    script('Detect-Carryover.ps1', 'not compliant', checking, filled(detect, verdict)),
    script('Remediate-Carryover.ps1', 'Installing failed', [...checking, installing], filled(remediate, verdict)),
    script('Uninstall-Carryover.ps1', 'Carryover was not removed', [removing], filled(uninstall, SLOTS)),
  ]
}
