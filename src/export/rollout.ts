import { sha256 } from '../plan/bytes.ts'
import { FORMATS } from './formats.ts'
import { checkObstacles } from './obstacles.ts'
import { pageOf } from './page.ts'
import { type Artifact, artifact, below, CHECKSUMS, type PolicyDelivery, type Rendering } from './rendering.ts'
import { type ExportRequest, type Format, partsOf, subfolderOf } from './request.ts'

/** A whole export, not yet written. */
export interface Rollout {
  format: Format
  /** The page of steps first, and the checksums last. */
  files: Artifact[]
  deliveries: PolicyDelivery[]
  notes: string[]
}

/** The list that `sha256sum -c` reads. */
async function checksumFile(files: Artifact[]): Promise<Artifact> {
  const lines = await Promise.all(files.map(async ({ path, bytes }) => `${await sha256(bytes)}  ${path}\n`))
  return artifact(CHECKSUMS, lines.join(''))
}

/** The digests in such a list, by path. A path that could leave the list's folder is none of ours. */
export function parseChecksums(text: string): Map<string, string> {
  const rows = [...text.matchAll(/(?:^|\n)([\da-f]{64}) {2}(\w[^\\:\p{Cc}]*)(?=\r?\n)/gu)]
  return new Map(rows.flatMap(([, digest = '', path = '']) => (path.split('/').includes('..') ? [] : [[path, digest]])))
}

async function render(request: ExportRequest): Promise<Rendering> {
  const row = FORMATS[request.format]
  if (row.carrier === 'whole policy') return (await row.load()).render(request)
  const format = await row.load()
  const parts = await Promise.all(
    partsOf(request).map(async (part) => {
      const { files, deliveries, steps } = await format.render(part)
      const folder = subfolderOf(request, part.plugin)
      const heading = folder && `# ${part.plugin.title}, in \`${folder}\`\n\n`
      return { files: below(folder, files), deliveries, steps: `${heading}${steps}` }
    }),
  )
  return {
    files: parts.flatMap(({ files }) => files),
    deliveries: parts.flatMap(({ deliveries }) => deliveries),
    steps: parts.map(({ steps }) => steps).join('\n'),
  }
}

export async function buildRollout(request: ExportRequest): Promise<Rollout> {
  const { format, existing } = request
  const { files, deliveries, steps, notes = [] } = await render(request)
  const obstacles = existing ? checkObstacles(request, existing, deliveries) : []
  const listed = [pageOf(request, steps), ...files]
  return { format, files: [...listed, await checksumFile(listed)], deliveries, notes: [...notes, ...obstacles] }
}
