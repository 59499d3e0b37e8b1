// Reads the main conversation from the client.
import type { EngineInterface, SessionMessage } from 'claude-code'
import { type Conversation, readConversation } from '../../handoff/conversation/read.ts'
import type { ApiMessage, Row } from '../../handoff/conversation/rows.ts'
import type { Handoff } from '../../handoff/handoff.ts'

/** A plain read gives the newest 4,096 rows alone; one by id gives them all. */
export async function allRows($: EngineInterface): Promise<readonly Row[]> {
  const rows = await $.session.messages({ id: await $.session.id() })
  return 'deny' in rows ? $.session.messages() : rows
}

/** The size of the last request, or 0 before this context's first reply. */
export async function measuredSize($: EngineInterface): Promise<number> {
  return (await $.session.usage()).context.tokens ?? 0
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
  const [session, { transcriptPath }, variables, newest] = await Promise.all([
    $.session.id(),
    $.session.info(),
    $.process.hookEnv(),
    newestRows($, 1),
  ])
  // Under --no-session-persistence the client still names a transcript, and a resumed one even exists.
  const isKept = transcriptPath && !variables.CLAUDE_CODE_STARTER_SAVES_NOTHING
  return { session, transcript: isKept ? transcriptPath : undefined, row: newest.at(-1)?.uuid }
}
