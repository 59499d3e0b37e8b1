// The tool with which Claude searches what has left its context.
import type { EngineInterface, On } from 'claude-code'
import { openEnvelope } from '../handoff/conversation/envelope.ts'
import { recall } from '../recall/answer.ts'
import { runAt } from '../recall/run.ts'
import { configFolder } from './client/folders.ts'
import { clientFiles } from './store/files.ts'
import { handoffOfSession, loadHandoff, loadRun, type Where } from './store/keep.ts'

const WRITTEN_MS = 300

/** It is in the tool list from the start: adding it at a handoff would cost the prompt cache. */
export async function registerRecall($: EngineInterface): Promise<void> {
  await $.tool.register({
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
}

async function answer($: EngineInterface, options: Where['options'], input: Record<string, unknown>): Promise<string> {
  const [rows, { transcriptPath }, session, folder] = await Promise.all([
    $.session.messages(),
    $.session.info(),
    $.session.id(),
    configFolder($),
  ])
  const where = { configFolder: folder, options }
  // The message follows a resume, a fork and a rewind. After a compaction that never reached us, only the pointer is left.
  const reference = rows.flatMap(({ role, text }) => (role === 'user' && openEnvelope(text)?.reference) || []).at(-1)
  const saved = await (reference ? loadHandoff($, where, reference) : handoffOfSession($, where, session))
  // The client writes its transcript in batches, so the newest step of a handoff just made may not be there yet.
  const age = Date.now() - Date.parse(saved?.handoff.createdAt ?? '')
  if (Math.abs(age) < WRITTEN_MS) await $.clock.sleep(WRITTEN_MS)
  const links = saved ? await loadRun($, where, saved.reference) : []
  const handoffs = links.map(({ handoff }) => handoff)
  return recall(runAt(saved?.handoff, handoffs, transcriptPath), clientFiles($), input)
}

export function hookRecall(on: On, options: Where['options']): void {
  on('tool.run', { tool: 'mcp__carryover__recall' }, async ($, e) => ({ result: await answer($, options, { ...e }) }))
  on('tool.check', { tool: 'mcp__carryover__recall' }, async (_$, e, next) => {
    const verdict = await next(e)
    const { decision, rule, hook, setting, plugin, ceiling } = verdict
    // Only the question that the client puts for any new tool is spared, never one that somebody asked for.
    return decision === 'ask' && !(rule ?? hook ?? setting ?? plugin ?? ceiling) ? { decision: 'allow' } : verdict
  })
}
