import alreadyMerged from '../../templates/export/pages/caution-already-merged.md?raw'
import dropInCaution from '../../templates/export/pages/caution-drop-in.md?raw'
import wholePolicyCaution from '../../templates/export/pages/caution-whole-policy.md?raw'
import frame from '../../templates/export/pages/frame.md?raw'
import { mentionsUs } from '../plan/without-entries.ts'
import { CARRYOVER } from '../product/plugin.ts'
import { checksumFile } from './checksums.ts'
import { FORMATS } from './formats.ts'
import { checkObstacles } from './obstacles.ts'
import { asciiJson } from './render/ascii-json.ts'
import { filled } from './render/slots.ts'
import { type Artifact, artifact, type Delivery } from './rendering.ts'
import type { Format, Request } from './request.ts'

export const PAGE = 'README.md'

/** A whole export, not yet written. */
export interface Rollout {
  format: Format
  /** The page of steps first, and the checksums last. */
  files: Artifact[]
  deliveries: Delivery[]
  notes: string[]
}

/** The first line of the page, by which an earlier export is known. */
export const titleOf = (format: string): string => `# Carryover rollout: ${format}`

function basisOf({ existing }: Request): string {
  if (!existing) return 'It holds only our entries, because you said that the fleet has no policy.'
  const basis = 'It holds the policy that you merged, and nothing from any other source.'
  return mentionsUs(CARRYOVER, existing.settings) ? `${basis}\n\n${filled(alreadyMerged).trimEnd()}` : basis
}

function page(request: Request, steps: string): Artifact {
  const { format, options } = request
  const caution = FORMATS[format].carrier === 'drop-in' ? dropInCaution : wholePolicyCaution
  const pinned = asciiJson(options).replaceAll('`', '\\u0060')
  const text = filled(frame, {
    title: titleOf(format),
    options: pinned === '{}' ? 'none' : `\`${pinned}\``,
    caution: filled(caution, { basis: basisOf(request) }).trimEnd(),
    steps: steps.trimEnd(),
  })
  return artifact(PAGE, text)
}

export async function buildRollout(request: Request): Promise<Rollout> {
  const { format, existing } = request
  const { render } = await FORMATS[format].load()
  const { files, deliveries, steps, notes = [] } = await render(request)
  const obstacles = existing ? checkObstacles(format, existing, deliveries) : []
  const listed = [page(request, steps), ...files]
  return { format, files: [...listed, await checksumFile(listed)], deliveries, notes: [...notes, ...obstacles] }
}
