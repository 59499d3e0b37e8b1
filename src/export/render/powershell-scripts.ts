// One plugin's install as the three PowerShell scripts that Intune takes.
import { windows } from '../../../platforms/windows.ts'
import access from '../../../templates/export/powershell/access.ps1?raw'
import changes from '../../../templates/export/powershell/changes.ps1?raw'
import checks from '../../../templates/export/powershell/checks.ps1?raw'
import detect from '../../../templates/export/powershell/detect.ps1?raw'
import evidence from '../../../templates/export/powershell/evidence.ps1?raw'
import frame from '../../../templates/export/powershell/frame.ps1?raw'
import remediate from '../../../templates/export/powershell/remediate.ps1?raw'
import uninstall from '../../../templates/export/powershell/uninstall.ps1?raw'
import { sha256 } from '../../plan/bytes.ts'
import { layoutOf } from '../../policy/places.ts'
import { isCarryover, type PluginSpec } from '../../product/plugin.ts'
import { decode } from '../../shared/text.ts'
import { type Artifact, artifact } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'
import {
  type Cargo,
  dropInFile,
  filledFor,
  isPaused,
  pluginFileNames,
  pluginFiles,
  SHARED_SUBFOLDERS,
  type Write,
} from './install.ts'
import { indented, pack, withinLimit } from './script-text.ts'
import { asciiJson } from './values.ts'

/** In the plugin's folder: the digest of the policy, as the check last saw it. */
const POLICY_SEEN = '.policy-seen'

const NO_EVIDENCE = `function Get-Evidence {\n    'unconfirmed', '', '{{whenFilesAlone}}'\n}\n`

/** An expression for this text, in ASCII. */
const quoted = (text: string): string =>
  /^[\w ./-]+$/.test(text) ? `'${text}'` : `(Read-Name '${Buffer.from(text).toString('base64')}')`

async function step({ path, after, role }: Write): Promise<string> {
  const command = `Set-ManagedFile ${quoted(path)} '${await sha256(after)}' '\n${pack(after)}'`
  if (role !== 'settings') return command
  const forReviewers = asciiJson(JSON.parse(decode(after)), 2).replace(/^/gm, '# ')
  return `${forReviewers}\n${command}`
}

const test = async ({ path, after }: Write): Promise<string> => `Get-FileFault ${quoted(path)} '${await sha256(after)}'`

/** What follows the verb in the scripts' names. */
export const scriptNoun = ({ slug }: PluginSpec): string => slug.replace(/^c/, 'C')

export async function powershellScripts(request: PluginRequest, cargo: Cargo): Promise<Artifact[]> {
  const { plugin } = request
  const writes = [...pluginFiles(request), ...(cargo === 'plugin' ? [] : [dropInFile(request, windows)])]
  const linesOf = async (render: (write: Write) => Promise<string>): Promise<string> =>
    indented((await Promise.all(writes.map(render))).join('\n'), 4)
  const slots = {
    folder: windows.managedFolder.split('\\').slice(1).map(quoted).join(', '),
    sharedFolders: SHARED_SUBFOLDERS.map(quoted).join(', '),
    pluginFolderPattern: layoutOf(plugin).pluginFolder.managed.replaceAll('/', '[\\\\/]+'),
    fileNames: indented([...pluginFileNames(request), POLICY_SEEN].map(quoted).join('\n'), 8),
    policySeen: POLICY_SEEN,
    isPaused: isPaused(request, cargo),
    differences: await linesOf(test),
    steps: await linesOf(step),
  }
  const script = (verb: string, [failure, failureCode]: [string, string], parts: string[], body: string): Artifact => {
    const [sections = '', main = ''] = [[access, ...parts].join('\n'), body].map((template) =>
      filledFor(request, template, slots).trimEnd(),
    )
    const text = filledFor(request, frame, { ...slots, sections, main, failure, failureCode })
    return withinLimit(artifact(`${verb}-${scriptNoun(plugin)}.ps1`, text.replaceAll('\n', '\r\n')))
  }
  const checking = [checks, isCarryover(plugin) ? evidence : NO_EVIDENCE]
  return [
    // A remediation would not get further than a check that cannot run.
    script('Detect', ['unconfirmed: the check could not run', '0'], checking, detect),
    script('Remediate', ['Installing failed', '1'], [...checking, changes], remediate),
    script('Uninstall', [`${plugin.title} was not removed`, '1'], [changes], uninstall),
  ]
}
