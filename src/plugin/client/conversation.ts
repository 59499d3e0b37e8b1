// Reads the main conversation from the client.
import type { EngineInterface, SessionMessage } from 'claude-code'
import { type Conversation, readConversation } from '../../handoff/conversation/read.ts'
import type { ApiMessage, Row } from '../../handoff/conversation/rows.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import { isSwitchedOn } from '../../product/options.ts'
import { lastRecorded } from './files.ts'

const LARGE_TOKENS = 100_000
const LONGEST_CACHE_MS = 3_600_000
const REPLY_TIME = /"type":"assistant","uuid":"[^"]+","timestamp":"([^"]+)"/g

/** A plain read gives the newest 4,096 rows alone; one by id gives them all. */
export async function allRows($: EngineInterface): Promise<readonly Row[]> {
  const rows = await $.session.messages({ id: await $.session.id() })
  return 'deny' in rows ? $.session.messages() : rows
}

/** The size of the last request, or 0 before this context's first reply. */
export async function measuredSize($: EngineInterface): Promise<number> {
  return (await $.session.usage()).context.tokens ?? 0
}

/** The size of a large conversation whose prompt cache has expired, or else 0. */
export async function coldTokens($: EngineInterface): Promise<number> {
  const { context, promptCache } = await $.session.usage()
  const { tokens = 0 } = context
  if (tokens <= LARGE_TOKENS) return 0
  if (promptCache) return promptCache.expiresAt && !promptCache.isWarm ? tokens : 0
  // The client knows nothing of a resumed conversation's cache.
  const repliedAt = await lastRecorded($, (await $.session.info()).transcriptPath, REPLY_TIME)
  return Date.now() - Date.parse(repliedAt ?? '') > LONGEST_CACHE_MS ? tokens : 0
}

export async function newestRows($: EngineInterface, last: number): Promise<SessionMessage[]> {
  const rows = await $.session.messages({ last })
  return 'deny' in rows ? [] : rows
}

/** A compaction brings its own rows. */
export async function conversationNow($: EngineInterface, given?: readonly Row[]): Promise<Conversation> {
  const [rows, api] = await Promise.all([given ?? allRows($), $.session.messages({ as: 'api' })])
  return readConversation(rows, api as readonly ApiMessage[])
}

export async function sourceNow($: EngineInterface): Promise<Handoff['source']> {
  const [session, { transcriptPath }, variables, skipsHistory, newest] = await Promise.all([
    $.session.id(),
    $.session.info(),
    $.process.hookEnv(),
    $.env.get('CLAUDE_CODE_SKIP_PROMPT_HISTORY'),
    newestRows($, 1),
  ])
  // Under --no-session-persistence the client still names a transcript, and a resumed one even exists.
  const isKept = transcriptPath && !variables.CLAUDE_CODE_STARTER_SAVES_NOTHING && !isSwitchedOn(skipsHistory)
  return { session, transcript: isKept ? transcriptPath : undefined, row: newest.at(-1)?.uuid }
}
