export type ReplyBlock =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'tool_use'; name: string; input: object }

/** How a scripted reply arrives. */
export interface Manner {
  /** The size of the prompt that the API reports. It drives auto compaction. By default, the request's real size. */
  tokens?: number
  /** The API says that it wrote the prompt to its cache. */
  isCached?: boolean
  /** Milliseconds to wait, or a promise to wait for. */
  after?: number | Promise<unknown>
  /** The same, between the reply's last block and its end. The client runs calls meanwhile. */
  lingers?: number | Promise<unknown>
  /** Why the reply ended, where that is not the usual reason. */
  stop?: 'max_tokens' | 'refusal' | 'model_context_window_exceeded'
}

export interface Reply extends Manner {
  blocks: ReplyBlock[]
  error?: { status: number; message: string }
}

export const say = (text: string, manner?: Manner): Reply => ({ blocks: [{ type: 'text', text }], ...manner })

export const think = (thinking: string): Reply => ({ blocks: [{ type: 'thinking', thinking, signature: 'signed' }] })

export const call = (name: string, input: object, manner?: Manner): Reply => ({
  blocks: [{ type: 'tool_use', name, input }],
  ...manner,
})

export const bash = (command: string, manner?: Manner): Reply => call('Bash', { command }, manner)

/** One reply with the blocks of several. */
export const together = (replies: Reply[], manner?: Manner): Reply => ({
  blocks: replies.flatMap((reply) => reply.blocks),
  ...manner,
})

export const fail = (status: number, message = 'Scripted failure', manner?: Manner): Reply => ({
  blocks: [],
  error: { status, message },
  ...manner,
})

export const hang = (): Reply => say('', { after: new Promise(() => {}) })
