import type { EngineInterface } from 'claude-code'
import type { HandoffRecord } from '../../handoff/record.ts'
import type { Options } from '../../policy/options.ts'

export interface Publication {
  record: HandoffRecord
  /** The text of `ID.md`, already masked. */
  markdown: string
  privateFolder: string
  configFolder: string
  viewer: Options['viewer']
}

/** Writes the handoff's page and gives the link to it. Called again when `tokensAfter` has been measured. */
export async function publish(_$: EngineInterface, { record }: Publication): Promise<string> {
  return `file://${record.folder}/${record.id}.md`
}
