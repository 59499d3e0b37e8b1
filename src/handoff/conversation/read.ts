import { paragraphs } from '../markdown.ts'
import { readApiView, type Skill } from './api-view.ts'
import { attachedToNewest } from './attached.ts'
import { type Call, type Exchange, type Reply, recordIn } from './exchange.ts'
import type { ApiMessage, Result, Row } from './rows.ts'
import { readUserText } from './user-text.ts'

export interface Conversation {
  exchanges: Exchange[]
  skills: Skill[]
  planPath?: string
  /** What the client told the model besides. */
  reminders: string[]
  /** Of that, what came with the newest step. */
  attached: string[]
}

/** The client writes these in the model's role. Taking one for the last reply would hide the real one. */
const CLIENT_REPLY = /^(?:No response requested\.$|API Error: |Prompt is too long$|\(no content\)$)/

const saidIn = ({ text }: Row): string => (CLIENT_REPLY.test(text) ? '' : text.trim())

function outputOf(result: Result | undefined, hasMedia: boolean): string {
  if (!result) return '[No result: the call was interrupted.]'
  if (hasMedia)
    return `${result.text}\n[An image or document in this result was cut. Get it again if you need it.]`.trim()
  if (result.text.trim()) return result.text
  const { matches } = recordIn(result.result)
  return Array.isArray(matches) ? `Found: ${matches.join(', ')}` : '[No output.]'
}

export function callOf(use: Row['toolUses'][number], result: Result | undefined, hasMedia = false): Call {
  return {
    id: use.tool_use_id,
    tool: use.tool,
    input: use.input,
    output: outputOf(result, hasMedia),
    isError: result?.isError ?? true,
    record: recordIn(result?.result),
  }
}

/** The reply that these rows are known to make up, unless it is the client's own. */
export function replyOfRows(rows: readonly Row[], results: ReadonlyMap<string, Result>): Reply[] {
  const text = paragraphs(...rows.map(saidIn))
  const calls: Call[] = []
  for (const use of rows.flatMap(({ toolUses }) => toolUses))
    if (!calls.some(({ id }) => id === use.tool_use_id)) calls.push(callOf(use, results.get(use.tool_use_id)))
  return text || calls.length > 0 ? [{ kind: 'reply', text, calls }] : []
}

/** Weaves the client's two views into whole replies and what the user's role said between them. */
export function readConversation(rows: readonly Row[], api: readonly ApiMessage[]): Conversation {
  const view = readApiView(api, rows)
  const { results, said } = view
  const exchanges: Exchange[] = []
  const replies = new Map<number, Reply>()
  const called = new Set<string>()
  /** The reply that the row before belongs to. */
  let open: Reply | undefined

  for (const row of rows) {
    if (row.role === 'user') {
      open = undefined
      const { before = [], after = [] } = view.around.get(row.text.trim())?.shift() ?? {}
      for (const turn of [...before, ...readUserText(row.text), ...after]) {
        const hasMedia = turn.kind === 'user' && view.mediaPrompts.has(row.text.trim())
        exchanges.push(hasMedia ? { ...turn, hasMedia } : turn)
      }
      continue
    }
    const uses = row.toolUses.filter((use) => !called.has(use.tool_use_id) && called.add(use.tool_use_id))
    const text = saidIn(row)
    if (!text && uses.length === 0) continue
    const number = view.replyOf.get(uses[0]?.tool_use_id ?? '')
    const known = number === undefined ? undefined : replies.get(number)
    const reply: Reply = known ?? open ?? { kind: 'reply', text: '', calls: [] }
    if (!known && !open) exchanges.push(reply)
    // Text between two calls of one reply looked like a new reply until this call.
    if (known && open && open.calls.length === 0) known.text = paragraphs(known.text, exchanges.pop()?.text)
    if (!known && number !== undefined) {
      replies.set(number, reply)
      exchanges.push(...(view.arrivals.get(number) ?? []).filter((turn) => turn.typed || !said.has(turn.text)))
    }
    reply.text = paragraphs(reply.text, text)
    for (const use of uses)
      reply.calls.push(callOf(use, results.get(use.tool_use_id), view.mediaResults.has(use.tool_use_id)))
    open = reply
  }
  return {
    exchanges: [...exchanges, ...view.commands],
    attached: attachedToNewest(api, said, (id) => results.get(id)?.text ?? ''),
    skills: view.skills,
    planPath: view.planPath,
    reminders: view.reminders,
  }
}

/** Whether it has a reply, or a handoff or summary that stands for some. */
export const hasBegun = ({ exchanges }: Conversation): boolean => exchanges.some(({ kind }) => kind !== 'user')
