// The client's two views of a conversation. Rows say who wrote what; the API form has what the rows leave out.
import type { Exchange } from './exchange.ts'

export interface Result {
  tool_use_id: string
  text: string
  isError: boolean
  result?: unknown
}

export interface Row {
  role: 'user' | 'assistant'
  text: string
  toolUses: { tool_use_id: string; tool: string; input: Record<string, unknown> }[]
  toolResults?: Result[]
  handle?: string
}

export interface ApiBlock {
  type: string
  text?: string
  id?: string
  name?: string
  input?: unknown
  tool_use_id?: string
  content?: string | readonly ApiBlock[]
}

export interface ApiMessage {
  role: 'user' | 'assistant'
  content: readonly ApiBlock[]
}

export const userRow = (text: string): Row => ({ role: 'user', text, toolUses: [] })

/** Exchanges as rows for the client. They are built anew, but for a prompt whose images only its handle can carry. */
export function rowsOf(exchanges: readonly Exchange[], keepsMedia = false): Row[] {
  return exchanges.flatMap((exchange): Row[] => {
    if (keepsMedia && exchange.kind === 'user' && exchange.mediaHandle)
      return [{ ...userRow(exchange.text), handle: exchange.mediaHandle }]
    if (exchange.kind !== 'reply') return [userRow(exchange.text)]
    const { text, calls } = exchange
    const reply: Row = {
      role: 'assistant',
      text,
      toolUses: calls.map(({ id, tool, input }) => ({ tool_use_id: id, tool, input })),
    }
    const toolResults = calls.map(({ id, output, isError }) => ({ tool_use_id: id, text: output, isError }))
    return calls.length > 0 ? [reply, { ...userRow(''), toolResults }] : [reply]
  })
}
