import type { EngineInterface } from 'claude-code'
import { alert } from '../log.ts'
import type { Attempt, State } from '../state.ts'
import { waitFor } from '../wait.ts'
import { currentDraft, discardDraft } from './draft.ts'
import { type Commission, write } from './writers.ts'

const INTERRUPTED: Attempt = { failure: 'it was interrupted', isInterrupted: true }

/** The draft, else a fork now, else Haiku. A handoff that the user asked for never takes the draft. */
export async function obtainBrief(
  $: EngineInterface,
  state: State,
  job: Commission,
  isAsked: boolean,
): Promise<Attempt> {
  // The reply that crossed the trigger may be about to start a draft.
  await state.observed
  if (isAsked) discardDraft($, state, 'the user asked for a handoff')
  const draft = await currentDraft($, state)
  if (draft) draft.isAwaited = true
  draft?.begin()
  const drafted = draft && ((await waitFor($, state, draft.attempt, job.signal)) ?? INTERRUPTED)
  if (draft) draft.isAwaited = undefined
  if (drafted && 'brief' in drafted) return drafted
  if (job.signal?.aborted) return INTERRUPTED

  const { writer } = state.options
  // A writer that has just hung is not waited for a second time.
  const first = drafted?.isTimeout ? drafted : await write($, state, writer, job)
  if ('brief' in first) return first
  if (job.signal?.aborted) return INTERRUPTED
  if (writer === 'haiku') return { failure: `Haiku wrote no brief (${first.failure})` }

  const second = await write($, state, 'haiku', job)
  if ('failure' in second)
    return { failure: `the fork wrote no brief (${first.failure}), nor did Haiku (${second.failure})` }
  await alert($, state, `Haiku wrote the brief from a digest, since the fork did not: ${first.failure}.`)
  return second
}
