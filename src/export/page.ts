// An export's README.md: the steps for its format. A later export reads from it what this one pinned.
import dropInCaution from '../../templates/export/pages/caution-drop-in.md?raw'
import wholePolicyCaution from '../../templates/export/pages/caution-whole-policy.md?raw'
import evidenceVerdicts from '../../templates/export/pages/evidence.md?raw'
import frame from '../../templates/export/pages/frame.md?raw'
import pause from '../../templates/export/pages/pause.md?raw'
import { parseSettings } from '../policy/parse.ts'
import { layoutOf } from '../policy/places.ts'
import { OLDEST_CLIENT, PLUGIN_ID } from '../product/identity.ts'
import { commandFor, isCarryover, type Pins } from '../product/plugin.ts'
import { FORMATS, isPackage } from './formats.ts'
import { filled } from './render/install.ts'
import { asciiJson } from './render/values.ts'
import { type Artifact, artifact } from './rendering.ts'
import { type ExportedPlugin, type ExportRequest, subfolderOf } from './request.ts'

export const PAGE = 'README.md'

const TITLE = '# Carryover rollout: '
const PLUGIN_LINE = /^(?:Carryover|Plugin `(?<id>[^`]+)`) .* Pinned with `--option`: (?:none|`(?<pins>.*)`)\.$/gm

function pluginLine(request: ExportRequest, { plugin, options }: ExportedPlugin): string {
  const pins = asciiJson(options).replaceAll('`', '\\u0060')
  const folder = subfolderOf(request, plugin)
  const name = isCarryover(plugin)
    ? `Carryover ${plugin.version}, for Claude Code ${OLDEST_CLIENT} and later`
    : `Plugin \`${plugin.id}\` ${plugin.version}`
  return `${name}${folder && `, in \`${folder}\``}. Pinned with \`--option\`: ${pins === '{}' ? 'none' : `\`${pins}\``}.`
}

function cautionOf({ format, existing, plugins }: ExportRequest): string {
  if (FORMATS[format].carrier === 'drop-in') {
    return filled(dropInCaution, { dropIns: plugins.map(({ plugin }) => `\`${layoutOf(plugin).dropIn}\``).join(', ') })
  }
  const basis = existing
    ? 'It holds the policy that you merged, and nothing from any other source.\nThe files named `rollback` hold that policy without the entries of this export or of an earlier one.'
    : 'It holds only our entries, because you said that the fleet has no policy.'
  return filled(wholePolicyCaution, { basis })
}

function proofOf({ plugin }: ExportedPlugin): string {
  const doctor = `- Run ${commandFor(plugin, 'doctor').replaceAll('"', '`')}.`
  if (!plugin.isMod) return `${doctor} Without Node, look for \`${plugin.id}\` in \`/plugin\`.`
  return `${doctor} Without Node, run the command below, and look in \`probe.log\` for
  \`hooks module ${plugin.id} loaded\` with \`tier append\`, and for \`plugin.register\` with \`admitted\`.`
}

const revisionStep = ({ revision }: ExportRequest): string =>
  `Machines take a package only if its revision is higher. So give \`--revision ${revision + 1}\` too, or \`"revision": ${revision + 1}\` in a\nrollout file, and raise it again for each later change.`

export function pageOf(request: ExportRequest, steps: string): Artifact {
  const { format, plugins } = request
  const hasCarryover = plugins.some(({ plugin }) => isCarryover(plugin))
  const hasOthers = plugins.some(({ plugin }) => !isCarryover(plugin))
  const checks = [
    hasCarryover && evidenceVerdicts.trimEnd(),
    hasOthers &&
      'The check of a plugin other than Carryover can vouch only for its files, so with right files it says `unconfirmed`.',
  ]
  const sections = [
    cautionOf(request),
    steps,
    format !== 'server' && ['## What the check says', ...checks.filter(Boolean)].join('\n\n'),
    hasCarryover && filled(pause, { alsoRevision: isPackage(format) ? revisionStep(request) : '' }),
  ]
  const text = filled(frame, {
    title: `${TITLE}${format}`,
    plugins: plugins.map((one) => pluginLine(request, one)).join('\n\n'),
    sections: sections.flatMap((section) => (section ? section.trimEnd() : [])).join('\n\n'),
    proofs: plugins.map(proofOf).join('\n'),
  })
  return artifact(PAGE, text)
}

/** The format of the export whose page this is, and the pins of each of its plugins by id. */
export function readPage(text: string): { format: string; pins: Map<string, Pins> } | undefined {
  if (!text.startsWith(TITLE)) return undefined
  const pins = [...text.matchAll(PLUGIN_LINE)].map(({ groups }): [string, Pins] => {
    const parsed = parseSettings(groups?.pins ?? '')
    return [groups?.id ?? PLUGIN_ID, 'settings' in parsed ? (parsed.settings as Pins) : {}]
  })
  return { format: text.slice(TITLE.length).split(/\r?\n/, 1)[0] ?? '', pins: new Map(pins) }
}
