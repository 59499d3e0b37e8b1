import type { EngineInterface } from 'claude-code'
import { entriesForPolicy } from '../../plan/requests.ts'
import { UNKNOWN_LOGIN } from '../../policy/login.ts'
import { oneLine } from '../../shared/printable.ts'
import { diagnoseHere } from './diagnosis.ts'

/** Called once at session start, and only when the guard withholds the compaction hook. */
export async function noticeWithheld($: EngineInterface): Promise<void> {
  const diagnosis = await diagnoseHere($, UNKNOWN_LOGIN)
  const sentences = [
    "Claude Code's guard withholds Carryover's compaction hook, so compaction stays built in; /handoff works.",
    ...(diagnosis.guard.state === 'seated' ? [diagnosis.guard.why] : []),
    'Run /handoff-setup for the steps on this machine. These managed settings turn it on:',
    JSON.stringify(entriesForPolicy(diagnosis)),
  ]
  $.ui.log(oneLine(sentences.join(' ')))
}
