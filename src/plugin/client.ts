import type { EngineInterface } from 'claude-code'
import { isOlder, versionIn } from '../policy/client.ts'

const FIRST_TO_KEEP_HANDLES = '2.1.351'

/** Before that version, a message handed back with its handle undoes the compaction at the next resume. */
export async function keepsHandles($: EngineInterface): Promise<boolean> {
  const { version } = await $.session.version()
  return !isOlder(versionIn(version) ?? '0.0.0', FIRST_TO_KEEP_HANDLES)
}
