import type { EngineInterface } from 'claude-code'

/** Called once at session start, and only when the guard withholds the compaction hook. */
export async function noticeWithheld($: EngineInterface): Promise<void> {
  $.ui.log('Managed settings withhold the compaction hook.')
}
