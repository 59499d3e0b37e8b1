import type { EngineInterface } from 'claude-code'
import { recordIn } from '../handoff/conversation/exchange.ts'
import { readConversation } from '../handoff/conversation/read.ts'
import type { Row } from '../handoff/conversation/rows.ts'
import { unmeasuredTokens } from '../handoff/conversation/sizes.ts'
import { chooseThreshold } from '../handoff/threshold.ts'
import { sum } from '../handoff/tokens.ts'
import type { State } from './state.ts'
import { thresholdInForce } from './threshold.ts'

/** The subagents whose last request the API refused. The client's compaction does not say that this is its reason. */
const refused = new Set<string>()

export const noteRefused = (agentId: string): void => void refused.add(agentId)

async function windowChosenFor($: EngineInterface, model: string): Promise<number | undefined> {
  const settings = await $.settings.read()
  const own = Object.entries(recordIn(settings.modelSettings)).find(([name]) => model.includes(name))?.[1]
  const window = recordIn(own).autoCompactWindow ?? settings.autoCompactWindow
  return typeof window === 'number' ? window : undefined
}

/** Every loop shares the window that we set for the main model, which may be too small for a subagent's own. */
export async function isEarlyFor(
  $: EngineInterface,
  state: State,
  agentId: string,
  rows: readonly Row[],
): Promise<boolean> {
  const threshold = thresholdInForce()
  if (refused.delete(agentId)) return false
  const agent = threshold?.isWindowOurs ? (await $.agent.list()).find(({ id }) => id === agentId) : undefined
  if (!threshold || !agent?.model || !agent.contextWindowSize) return false
  const { model, contextWindowSize: modelWindow, tokenCount, usage = [] } = agent
  // The client counts the agent's latest request together with all that it has ever written.
  const measured = tokenCount - sum(usage.map(({ output_tokens }) => output_tokens))
  const chosen = await windowChosenFor($, model)
  const window = Math.min(chosen ?? modelWindow, modelWindow)
  const own = chooseThreshold(
    { model, modelWindow, window, reserve: threshold.reserve, chosenBy: chosen?.toString() },
    state.pinned,
  )
  return own.tokens > threshold.tokens && measured + unmeasuredTokens(readConversation(rows, []).exchanges) < own.tokens
}
