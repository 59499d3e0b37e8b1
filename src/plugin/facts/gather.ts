// Everything for a handoff but its brief.
import type { EngineInterface } from 'claude-code'
import type { Exchange } from '../../handoff/conversation/exchange.ts'
import type { Conversation } from '../../handoff/conversation/read.ts'
import { tokensOfExchanges, unmeasuredTokens } from '../../handoff/conversation/sizes.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import type { Saved } from '../../store/handoffs.ts'
import { sourceNow } from '../client/conversation.ts'
import { template } from '../draft/templates.ts'
import type { State } from '../state.ts'
import { type InForce, numbersOf, settleThreshold } from '../threshold.ts'
import { openChange } from './change.ts'
import { ledgerNow, previousHandoff } from './ledger.ts'

/** Less than this on top of a measured size leaves it a measured size. */
const NEGLIGIBLE_TOKENS = 200

export interface Facts extends Pick<Handoff, 'source' | 'ledger' | 'setting' | 'change' | 'numbers' | 'tokensBefore'> {
  conversation: Conversation
  previous?: Saved
  instructions: string
  threshold: InForce
  /** The size of the last request, or 0. */
  measured: number
}

type Sizes = Pick<Facts, 'threshold' | 'measured' | 'tokensBefore' | 'numbers'>

export async function sizesOf(
  $: EngineInterface,
  state: State,
  exchanges: readonly Exchange[],
  measured: number,
): Promise<Sizes> {
  const threshold = await settleThreshold($, state)
  const unmeasured = measured ? unmeasuredTokens(exchanges) : threshold.overhead + tokensOfExchanges(exchanges)
  const isEstimate = unmeasured > NEGLIGIBLE_TOKENS
  const tokensBefore = { tokens: Math.round(measured + (isEstimate ? unmeasured : 0)), isEstimate }
  return { threshold, measured, tokensBefore, numbers: await numbersOf($, state, tokensBefore.tokens) }
}

/** The conversation is this session's own, unless it is `from` another's transcript. */
export async function gather(
  $: EngineInterface,
  state: State,
  reading: Promise<Conversation>,
  from?: Handoff['source'],
): Promise<Facts> {
  const [root, { startedAt, context }] = await Promise.all([$.session.root(), $.session.usage()])
  const found = Promise.all([
    reading,
    reading.then(({ exchanges }) => previousHandoff($, state, exchanges)),
    from ?? sourceNow($),
  ])
  const [ledger, [conversation, previous, source], instructions, mode] = await Promise.all([
    ledgerNow($, state, root, startedAt, found),
    found,
    template($, state, 'instructions'),
    $.state.get({ plugin: 'engine', key: 'mode' }),
  ])
  return {
    conversation,
    previous,
    source,
    ledger,
    setting: { root, isPlanMode: mode.value === 'plan' },
    instructions,
    change: await openChange($, state, root, ledger.changes),
    ...(await sizesOf($, state, conversation.exchanges, context.tokens ?? 0)),
  }
}
