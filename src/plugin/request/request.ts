// Owns a `/handoff` without a terminal, where a clear would break the caller's pipe. It compacts in place instead.
import type { CommandRunResult, EngineInterface } from 'claude-code'
import { paragraphs } from '../../handoff/markdown.ts'
import { defer } from '../client/deferred.ts'
import { setWindow } from '../client/window.ts'
import { saveOnRequest } from '../save.ts'
import type { State } from '../state.ts'
import { forgetThreshold } from '../threshold.ts'
import { alert, causeOf } from '../ui/log.ts'
import { type RequestEvent, requestAfter } from './machine.ts'

/** While a request is forced, the client's window is so small that it compacts before its next step. */
export async function advanceRequest($: EngineInterface, state: State, event: RequestEvent): Promise<void> {
  const wasForced = state.request.is === 'forced'
  state.request = requestAfter(state.request, event)
  if (state.request.is === 'forced') {
    if (event.is === 'prompted') await setWindow($, 1)
  } else if (wasForced) await forgetThreshold($)
}

/** The client drops a plugin's queued commands once a caller that sent several prompts closes its input. */
export async function runCompact($: EngineInterface, state: State, args: string): Promise<void> {
  const fix = $.session.id().then((id) => `Run: claude -p /handoff --resume ${id}`)
  try {
    await $.command.run({ command: 'compact', args })
  } catch (error) {
    if (state.request.is === 'served' || state.request.is === 'forced') return
    await alert($, state, `The conversation was not compacted: ${causeOf(error)}. ${await fix}`)
  } finally {
    await advanceRequest($, state, { is: 'dequeued' })
  }
}

/** Without the hook the compaction is the built-in one, so the file is written first and the summary is asked to name it. */
async function writeFirst($: EngineInterface, state: State, focus: string): Promise<string | undefined> {
  try {
    return (await saveOnRequest($, state, 'in-place', focus)).file
  } catch (error) {
    await alert($, state, `The handoff could not be written, so only /compact runs: ${causeOf(error)}.`)
    return undefined
  }
}

export async function requestHandoff($: EngineInterface, state: State, focus: string): Promise<CommandRunResult> {
  const file = state.hasHook ? undefined : await writeFirst($, state, focus)
  if (state.hasHook) await advanceRequest($, state, { is: 'asked', focus })
  defer(() =>
    runCompact($, state, paragraphs(focus, file && `Say that the user's exact words and the facts are in ${file}`)),
  )
  // The command is sent during the first call. Calls reach the client in order, so after the second it is in the queue.
  await $.clock.now()
  await $.clock.now()
  return file ? { text: `The handoff is at ${file}` } : {}
}
