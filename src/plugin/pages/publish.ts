import type { EngineInterface } from 'claude-code'
import type { HandoffRecord } from '../../handoff/record.ts'
import { fileUrl } from '../../store/paths.ts'
import { remeasure } from '../panel/tell.ts'

export async function publish(
  $: EngineInterface,
  { record }: { record: HandoffRecord } & Record<string, unknown>,
): Promise<string> {
  remeasure($, record)
  return fileUrl(`${record.folder}/${record.id}.md`)
}
