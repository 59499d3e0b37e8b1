import { utf8 } from '../plan/bytes.ts'
import type { MarketplaceSource } from '../plan/entries.ts'
import type { Settings } from '../policy/settings.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { type ExportRequest, type PluginRequest, partsOf, subfolderOf } from './request.ts'

export const CHECKSUMS = 'SHA256SUMS'

/** One file of an export. */
export interface Artifact {
  /** Relative to the output folder, with forward slashes. */
  path: string
  bytes: Uint8Array
  mode: number
}

/** The policy that an export gives one kind of machine. */
export interface PolicyDelivery {
  /** `macOS`, for messages. */
  audience: string
  /** Where the policy lands there. */
  place: string
  /** The plugins that it enables. */
  enabled: { plugin: PluginSpec; source: MarketplaceSource }[]
  /** What it replaces. Null for a drop-in, or where there is no policy yet. */
  before: Settings | null
  after: Settings
}

/** What a format makes of a request. */
export interface Rendering {
  files: Artifact[]
  deliveries: PolicyDelivery[]
  /** The format's own part of the page of steps. */
  steps: string
  /** What the admin must know and would not expect. */
  notes?: string[]
}

export const artifact = (path: string, content: string | Uint8Array, mode = 0o644): Artifact => ({
  path,
  bytes: typeof content === 'string' ? utf8(content) : content,
  mode,
})

export const below = (folder: string, files: Artifact[]): Artifact[] =>
  files.map((file) => ({ ...file, path: `${folder}${file.path}` }))

/** The files that `render` makes of each plugin, each in its place in the export. */
export async function filesOfEach(
  request: ExportRequest,
  render: (part: PluginRequest) => Artifact[] | Promise<Artifact[]>,
): Promise<Artifact[]> {
  const rendered = partsOf(request).map(async (part) => below(subfolderOf(request, part.plugin), await render(part)))
  return (await Promise.all(rendered)).flat()
}
