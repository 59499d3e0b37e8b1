// The client's two views of a conversation. Rows say who wrote what; the API form has what the rows leave out.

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
  /** The client's own name for the row. */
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
