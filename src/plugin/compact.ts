import type { EngineInterface, Next, SessionCompactInput, SessionCompactResult } from 'claude-code'
import { rowsOf } from '../handoff/conversation/rows.ts'
import { discardDraft } from './brief/draft.ts'
import { obtainBrief } from './brief/obtain.ts'
import { withLedger } from './built-in.ts'
import { keepsHandles } from './client.ts'
import { type Gathered, gather } from './facts/gather.ts'
import { startFresh } from './fresh/start.ts'
import { mayStartFresh } from './fresh/threshold.ts'
import { handOff } from './hand-off.ts'
import { alert, causeOf, log } from './log.ts'
import { tell } from './panel/tell.ts'
import type { State } from './state.ts'
import { announce } from './store/announce.ts'
import { readyFolder } from './store/folder.ts'
import { isEarlyFor } from './window/subagent.ts'

type Compaction = { e: SessionCompactInput; next: Next<'session.compact'> }

async function inPlace(
  $: EngineInterface,
  state: State,
  { e, next }: Compaction,
  gathering: Promise<Gathered>,
): Promise<SessionCompactResult> {
  const [gathered, folder, keepsMedia] = await Promise.all([gathering, readyFolder($, state), keepsHandles($)])
  const { conversation, numbers } = gathered
  const { asked } = state
  const attempt = await obtainBrief(
    $,
    state,
    { conversation, numbers, focus: e.instructions ?? asked?.focus, signal: next.signal },
    Boolean(asked) || e.trigger !== 'auto',
  )
  next.signal.throwIfAborted()
  if ('failure' in attempt) throw new Error(attempt.failure)

  const form = { isOneText: false, keepsMedia }
  const { message, tail, saved } = await handOff($, state, {
    gathered,
    brief: attempt.brief,
    folder,
    mode: 'in-place',
    form,
  })
  announce($, state, saved, gathered.ledger.tools)
  const { tokensBefore, tokensAfter } = saved.record
  return {
    messages: rowsOf([{ kind: 'user', text: message }, ...tail], keepsMedia),
    tokensBefore: tokensBefore.tokens,
    tokensAfter: tokensAfter.tokens,
  }
}

async function builtIn(
  $: EngineInterface,
  state: State,
  { e, next }: Compaction,
  gathering: Promise<Gathered>,
): Promise<SessionCompactResult> {
  discardDraft($, state, 'the built-in compaction runs')
  const gathered = await gathering.catch(() => undefined)
  await tell($, { kind: 'stopped' })
  const result = await next(e)
  return gathered && result.skip === undefined ? withLedger($, state, gathered, result) : result
}

/** Answers the client's compaction. Whatever goes wrong, the built-in one runs and the conversation is kept. */
export async function compact($: EngineInterface, state: State, compaction: Compaction): Promise<SessionCompactResult> {
  const { e, next } = compaction
  if (state.mode === 'off') return next(e)
  if (state.mode === 'probe') return { skip: 'carryover-probe' }
  if (e.agentId) {
    const isEarly = e.trigger === 'auto' && (await isEarlyFor($, state, e.agentId, e.messages))
    return isEarly ? { skip: "The subagent is below its own model's threshold." } : next(e)
  }
  if (e.trigger === 'precompute') return { skip: 'Carryover writes a brief instead.' }
  if (e.trigger === 'manual' && state.queued?.isDone)
    return { skip: 'The handoff was made ahead of the queued prompt.' }
  log($, state, `Compaction (${e.trigger}) of ${e.messages.length} messages.`)

  if (state.mode === 'fresh-session' && e.trigger === 'auto') {
    const isStarted = state.held || ((await mayStartFresh($, state)) && (await startFresh($, state, next.signal)))
    return isStarted
      ? { skip: 'Carryover is starting a fresh session instead.' }
      : builtIn($, state, compaction, gather($, state, e.messages))
  }

  if (state.asked) state.asked.isDone = true
  const gathering = gather($, state, e.messages)
  void tell($, { kind: 'step', mode: 'in-place', step: 'brief' })
  try {
    return await inPlace($, state, compaction, gathering)
  } catch (error) {
    if (next.signal.aborted) {
      await tell($, { kind: 'stopped' })
      return { skip: 'The handoff was interrupted.' }
    }
    await alert($, state, `No handoff, so the built-in compaction runs: ${causeOf(error)}.`)
    return builtIn($, state, compaction, gathering)
  }
}
