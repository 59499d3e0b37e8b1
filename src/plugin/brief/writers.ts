import type { EngineInterface, ModelForkResult } from 'claude-code'
import {
  BRIEF_TOKENS,
  type Brief,
  briefIn,
  firstUnseen,
  type Numbers,
  writerPrompt,
} from '../../handoff/brief/brief.ts'
import { DIGEST_TOKENS, digestOf } from '../../handoff/brief/digest.ts'
import { evidenceOf, ground } from '../../handoff/brief/grounding.ts'
import type { Conversation } from '../../handoff/conversation/read.ts'
import { tokensOf } from '../../handoff/tokens.ts'
import { causeOf, log } from '../log.ts'
import type { Attempt, State } from '../state.ts'
import { template } from './templates.ts'

const LIMITS_MS = { fork: 90_000, haiku: 60_000 }

export interface Commission {
  conversation: Conversation
  numbers: Numbers
  focus?: string
  /** Whether the main thread is running meanwhile. */
  isMidTurn?: boolean
  signal?: AbortSignal
}

function failureOf(reply: ModelForkResult & { isAnswered: false }): string {
  if (reply.reason === 'nothing-to-fork') return 'there is no request to fork yet'
  if (reply.reason === 'api-error') return `the API answered ${reply.status ?? reply.error}`
  return reply.reason === 'aborted' ? 'it was interrupted' : 'its reply was empty'
}

async function ask(
  $: EngineInterface,
  state: State,
  writer: 'fork' | 'haiku',
  job: Commission,
  signal: AbortSignal,
): Promise<Attempt> {
  const { conversation, numbers, focus } = job
  const sections = await template($, state, 'brief')
  const prompt = writerPrompt(sections, numbers, focus)
  const digest = writer === 'haiku' ? digestOf(conversation.exchanges, DIGEST_TOKENS - tokensOf(prompt)) : undefined
  if (writer === 'haiku' && !digest) return { failure: 'your words and the previous brief do not fit its digest' }

  const reply = digest
    ? await $.model.complete(
        {
          model: 'haiku',
          prompt: writerPrompt(sections, numbers, focus, digest.text),
          maxTokens: BRIEF_TOKENS,
          effort: 'low',
        },
        { signal },
      )
    : await $.model.fork({ prompt }, { signal })
  if (!reply.isAnswered)
    return { failure: failureOf(reply), ...(reply.reason === 'aborted' && { isInterrupted: true }) }
  const text = briefIn(reply.text, sections)
  if (!text) return { failure: "its reply had none of the template's sections" }
  const brief: Brief = {
    text: ground(text, numbers, `${evidenceOf(conversation)}\n${sections}\n${focus}`),
    writer,
    seenUpTo: firstUnseen(conversation.exchanges, job.isMidTurn ?? false),
    unseen: digest?.unseen ?? 0,
    tokens: numbers.now,
  }
  return { brief }
}

/** One request for a brief, within that writer's time limit. It never rejects. */
export async function write(
  $: EngineInterface,
  state: State,
  writer: 'fork' | 'haiku',
  job: Commission,
): Promise<Attempt> {
  const stop = new AbortController()
  const timer = $.clock.after(LIMITS_MS[writer], () => stop.abort())
  const signal = job.signal ? AbortSignal.any([job.signal, stop.signal]) : stop.signal
  const asked = await ask($, state, writer, job, signal).catch((error): Attempt => ({ failure: causeOf(error) }))
  timer.cancel()
  const isTimeout = 'failure' in asked && stop.signal.aborted
  const attempt: Attempt = isTimeout
    ? { failure: `it gave no answer in ${LIMITS_MS[writer] / 1000} s`, isTimeout }
    : asked
  log($, state, 'failure' in attempt ? `No brief from ${writer}: ${attempt.failure}.` : `Brief written by ${writer}.`)
  return attempt
}
