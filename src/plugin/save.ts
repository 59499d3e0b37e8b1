// A handoff made outside a compaction, with only what the guard allows every mod.
import type { EngineInterface } from 'claude-code'
import type { Handoff } from '../handoff/handoff.ts'
import { coldTokens, conversationNow } from './client/conversation.ts'
import { announce, type Delivered, repliesObserved } from './context.ts'
import { recordFallback } from './evidence.ts'
import { gather } from './facts/gather.ts'
import { type BriefWanted, briefNow, type Form, factsOnly, makeHandoff, obtainBrief } from './pipeline.ts'
import type { State } from './state.ts'
import { alert } from './ui/log.ts'

/** There is no request of the client's to fall back on, so Haiku follows a fork, and then the facts stand alone. */
export async function writeHandoff(
  $: EngineInterface,
  state: State,
  form: Form,
  asked: BriefWanted,
): Promise<Delivered> {
  const began = Date.now()
  await repliesObserved()
  const facts = await gather($, state, conversationNow($))
  // A fork would read the whole conversation again, and nothing would use the cache that it fills.
  const isWasted = asked.isAsked && form.mode !== 'saved' && (await coldTokens($))
  const wanted: BriefWanted = isWasted ? { ...asked, writer: 'haiku' } : asked
  const first = await obtainBrief($, state, facts, form, wanted)
  const mayAskHaiku =
    'failure' in first && (wanted.writer ?? state.options.writer) === 'fork' && !wanted.signal?.aborted
  const attempt = mayAskHaiku ? await briefNow($, state, 'haiku', facts, wanted) : first
  wanted.signal?.throwIfAborted()
  const written = 'brief' in attempt ? attempt : undefined
  const made = await makeHandoff($, state, facts, form, written?.brief ?? factsOnly(facts))
  if ('failure' in first) {
    recordFallback($, 'writer-failed')
    const what = written ? 'Haiku wrote the brief from a digest' : 'The handoff has facts only'
    await alert($, state, `${what}: no brief was written (${first.failure}).`)
  }
  return { ...made, pauseMs: Date.now() - began, usage: written?.usage }
}

/** Writes a handoff and its files, and leaves the conversation as it is. */
export async function saveOnRequest(
  $: EngineInterface,
  state: State,
  mode: Handoff['mode'],
  focus: string,
  signal?: AbortSignal,
): Promise<{ id: string; file?: string; shareable?: string }> {
  const delivered = await writeHandoff($, state, { mode }, { focus: focus || undefined, isAsked: true, signal })
  const { handoff, file } = delivered.saved
  return { id: handoff.id, file, shareable: await announce($, state, delivered) }
}
