import type { EngineInterface } from 'claude-code'

const FIRST_TO_KEEP_HANDLES = '2.1.351'

/** Before that version, a message handed back with its handle undoes the compaction at the next resume. */
export async function keepsHandles($: EngineInterface): Promise<boolean> {
  const { version } = await $.session.version()
  return version.localeCompare(FIRST_TO_KEEP_HANDLES, 'en', { numeric: true }) >= 0
}
