// One request for a brief.
import type { EngineInterface, ModelForkResult } from 'claude-code'
import {
  BRIEF_TOKENS,
  briefIn,
  compactInstructionsIn,
  firstUnseen,
  type Numbers,
  writerPrompt,
} from '../../handoff/brief/brief.ts'
import { DIGEST_TOKENS, digestOf } from '../../handoff/brief/digest.ts'
import { evidenceOf, unverifiedIn } from '../../handoff/brief/grounding.ts'
import type { Conversation } from '../../handoff/conversation/read.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import { paragraphs } from '../../handoff/markdown.ts'
import { accountBefore } from '../../handoff/message/since.ts'
import { tokensOf } from '../../handoff/tokens.ts'
import type { State } from '../state.ts'
import { causeOf, log } from '../ui/log.ts'
import { type Attempt, printOf } from './machine.ts'
import { template } from './templates.ts'

export type WriterName = 'fork' | 'haiku'

/** For a writer that somebody is waiting for. */
const LIMITS_MS = { fork: 90_000, haiku: 60_000 }

export interface BriefRequest {
  conversation: Conversation
  /** The handoff that the conversation continues. */
  previous?: Handoff
  numbers: Numbers
  focus?: string
  /** Whether the main thread is running meanwhile. */
  isMidTurn?: boolean
  signal?: AbortSignal
}

/** The loops that ended in a refusal or an error. A fork's result has only the text that came before. */
const failedLoops: string[] = []

export const noteFailedLoop = (agentId: string): void => void failedLoops.push(agentId)

async function hasForkFailed($: EngineInterface, since: number): Promise<boolean> {
  if (failedLoops.length === since) return false
  const agents = await $.agent.list()
  return failedLoops.slice(since).some((loop) => !agents.some(({ id }) => id === loop))
}

function failureOf(reply: ModelForkResult & { isAnswered: false }): Attempt {
  if (reply.reason === 'nothing-to-fork') return { failure: 'there is no request to fork yet', isNothingToFork: true }
  if (reply.reason === 'api-error') return { failure: `the API answered ${reply.status ?? reply.error}` }
  return { failure: reply.reason === 'aborted' ? 'it was interrupted' : 'its reply was empty' }
}

async function ask($: EngineInterface, state: State, writer: WriterName, request: BriefRequest): Promise<Attempt> {
  const { conversation, previous, numbers, focus, signal } = request
  const { exchanges, reminders } = conversation
  const sections = await template($, state, 'brief')
  const steering = writer === 'haiku' ? paragraphs(compactInstructionsIn(reminders), focus) : focus
  const prompt = writerPrompt(sections, numbers, steering)
  const budget = DIGEST_TOKENS - tokensOf(prompt) - 200
  const digest = writer === 'haiku' ? digestOf(exchanges, accountBefore(exchanges, previous), budget) : undefined
  if (writer === 'haiku' && !digest) return { failure: 'your words and the previous brief do not fit its digest' }

  const failures = failedLoops.length
  const reply = digest
    ? await $.model.complete(
        {
          model: 'haiku',
          prompt: writerPrompt(sections, numbers, steering, digest.text),
          maxTokens: BRIEF_TOKENS,
          effort: 'low',
        },
        { signal },
      )
    : await $.model.fork({ prompt }, { signal })
  if (!reply.isAnswered) return failureOf(reply)
  const { usage } = reply
  if (digest ? usage.output_tokens >= BRIEF_TOKENS : await hasForkFailed($, failures))
    return { failure: 'its reply was refused or cut off' }
  const found = briefIn(reply.text, sections)
  if ('failure' in found) return found
  const evidence = evidenceOf(
    { ...conversation, reminders: [...reminders, sections, focus ?? ''] },
    previous?.brief.unverified,
  )
  const brief = {
    text: found.text,
    unverified: unverifiedIn(found.text, numbers, evidence),
    writer,
    focus,
    seenUpTo: firstUnseen(exchanges, request.isMidTurn ?? false),
    unseen: digest?.unseen ?? 0,
    tokens: numbers.now,
  }
  return { brief, length: exchanges.length, print: printOf(exchanges), usage }
}

/** It never rejects. */
export async function write(
  $: EngineInterface,
  state: State,
  writer: WriterName,
  request: BriefRequest,
): Promise<Attempt> {
  const attempt = await ask($, state, writer, request).catch((error): Attempt => ({ failure: causeOf(error) }))
  log($, state, 'failure' in attempt ? `No brief from ${writer}: ${attempt.failure}.` : `Brief written by ${writer}.`)
  return attempt
}

/** The same within that writer's time limit, since the user is waiting. */
export async function writeNow(
  $: EngineInterface,
  state: State,
  writer: WriterName,
  request: BriefRequest,
): Promise<Attempt> {
  const late = new AbortController()
  const timer = $.clock.after(LIMITS_MS[writer], () => late.abort())
  const signal = AbortSignal.any([late.signal, request.signal ?? late.signal])
  const attempt = await write($, state, writer, { ...request, signal })
  timer.cancel()
  const isLate = 'failure' in attempt && late.signal.aborted
  return isLate ? { failure: `it gave no answer in ${LIMITS_MS[writer] / 1000} s` } : attempt
}
