// The tool with which Claude searches what has left its context.

import type { EngineInterface, On } from 'claude-code'
import { openEnvelope } from '../handoff/conversation/envelope.ts'
import { recall } from '../recall/answer.ts'
import { runAt } from '../recall/run.ts'
import { ignore } from '../shared/problem.ts'
import { conversationNow, newestRows } from './client/conversation.ts'
import { clientFiles } from './client/files.ts'
import { previousHandoff } from './facts/ledger.ts'
import { loadRun, type Where } from './store/keep.ts'

const WRITTEN_MS = 300

let registered: Promise<unknown> | undefined

/**
 * The client opens a server for the tool, so it waits for the first prompt. It cannot wait for a handoff: any step may
 * bring one, and the request after it has only the tools from before. A policy may refuse it, and all else goes on.
 */
export function registerRecall($: EngineInterface): Promise<unknown> {
  registered ??= $.tool
    .register({
      name: 'recall',
      description:
        "Only after a handoff or compaction: search what has left your context (the user's words, your replies, calls and " +
        "their output, subagents' reports, earlier briefs). Use it before you guess, ask again or rerun something.",
      inputSchema: {
        type: 'object',
        properties: {
          query: { type: 'string', description: 'A phrase, path, identifier, a few words or a question' },
          ref: { type: 'string', description: 'Instead of query: open the item that an excerpt or a cut mark names' },
          offset: { type: 'integer', description: 'With ref: the character to start at' },
        },
      },
      isDeferred: false,
      isReadOnly: true,
      isConcurrencySafe: true,
    })
    .catch(ignore)
  return registered
}

/** Where a resumed conversation had the tool, Claude would otherwise be told that it is gone. */
export async function registerIfResumed($: EngineInterface): Promise<void> {
  const rows = await newestRows($, 20)
  if (rows.some(({ role, text }) => role === 'assistant' || openEnvelope(text))) await registerRecall($)
}

async function recalled($: EngineInterface, where: Where, input: Record<string, unknown>): Promise<string> {
  const [{ exchanges }, { transcriptPath }] = await Promise.all([conversationNow($), $.session.info()])
  const saved = await previousHandoff($, where, exchanges)
  // The client writes its transcript in batches, so the newest step of a handoff just made may not be there yet.
  if (saved && Date.now() - Date.parse(saved.handoff.createdAt) < WRITTEN_MS) await $.clock.sleep(WRITTEN_MS)
  const handoffs = saved ? (await loadRun($, where, saved.reference)).map(({ handoff }) => handoff) : []
  return recall(runAt(saved?.handoff, handoffs, transcriptPath), clientFiles($), input)
}

export function hookRecall(on: On, where: Where): void {
  on('tool.run', { tool: 'mcp__carryover__recall' }, async ($, e) => ({ result: await recalled($, where, { ...e }) }))
  on('tool.check', { tool: 'mcp__carryover__recall' }, async (_$, e, next) => {
    const verdict = await next(e)
    const { decision, rule, hook, setting, plugin, ceiling } = verdict
    // Only the question that the client puts for any new tool is spared, never one that somebody asked for.
    return decision === 'ask' && !(rule ?? hook ?? setting ?? plugin ?? ceiling) ? { decision: 'allow' } : verdict
  })
}
