export interface Block {
  type: string
  text?: string
  id?: string
  name?: string
  input?: unknown
  tool_use_id?: string
  content?: string | Block[]
}

export interface Body {
  model: string
  max_tokens: number
  stream?: boolean
  system?: string | Block[]
  tools?: { name: string; defer_loading?: boolean }[]
  messages: { role: string; content: string | Block[] }[]
}

/** Who asked: the main thread, a subagent, our two writers, the built-in compaction, or a chore such as a title. */
export type Asker = 'main' | 'subagent' | 'fork' | 'haiku' | 'summary' | 'chore'

export interface Request {
  asker: Asker
  path: string
  body: Body
  /** Everything in the messages, as text. */
  text: string
  /** The request's real size, as its model counts. */
  tokens: number
  receivedAt: number
  answeredAt?: number
}

export const blocksOf = (content: string | Block[] = []): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content

export const textOf = (content?: string | Block[]): string =>
  blocksOf(content)
    .map(
      (block) => block.text ?? (block.input ? `${block.name} ${JSON.stringify(block.input)}` : textOf(block.content)),
    )
    .join('\n')

function askerOf(body: Body): Asker {
  const asked = textOf(body.messages.findLast((message) => message.role === 'user')?.content)
  if (asked.includes('<handoff-request>')) return body.tools?.length ? 'fork' : 'haiku'
  if (/Your task is to create a detailed summary/.test(asked)) return 'summary'
  if (!body.tools?.length) return 'chore'
  return textOf(body.system).includes('cc_is_subagent=true') ? 'subagent' : 'main'
}

/** Tool output in public transcripts took 1.6 times what 3.5 characters a token predicts, and 1.2 times before Opus 4.7. */
const charactersPerToken = (model: string): number => 3.5 / (/-4-[0-6]\b/.test(model) ? 1.2 : 1.6)

export function requestOf(raw: string, path = ''): Request {
  // Vertex and Bedrock name the model in the path.
  const body: Body = { model: /\/models?\/([^/]+?)[:/][a-zA-Z]/.exec(path)?.[1], ...JSON.parse(raw) }
  const text = body.messages.map((message) => textOf(message.content)).join('\n')
  const tokens = Math.ceil(
    (text.length + JSON.stringify([body.system, body.tools]).length) / charactersPerToken(body.model),
  )
  return { asker: askerOf(body), path, body, text, tokens, receivedAt: performance.now() }
}

/** Why the real API would refuse this request. */
export function refusalOf({ body, tokens }: Request, window: number): string | undefined {
  if (tokens > window) return `prompt is too long: ${tokens} tokens > ${window} maximum`
  const turns: { role: string; blocks: Block[] }[] = []
  for (const [index, { role, content }] of body.messages.entries()) {
    const blocks = blocksOf(content)
    if (role === 'system') continue
    if (blocks.length === 0 || blocks.some((block) => block.type === 'text' && !block.text?.trim())) {
      return `messages.${index}: all messages must have non-empty content`
    }
    const last = turns.at(-1)
    if (last?.role === role) last.blocks.push(...blocks)
    else turns.push({ role, blocks: [...blocks] })
  }
  if (turns[0]?.role !== 'user') return 'messages: the first message must use the user role'
  const calls = (index: number) => turns[index]?.blocks.flatMap((b) => (b.type === 'tool_use' ? [b.id] : [])) ?? []
  const results = (index: number) => turns[index]?.blocks.flatMap((b) => b.tool_use_id ?? []) ?? []
  for (const index of turns.keys()) {
    const unanswered = calls(index).find((id) => !results(index + 1).includes(id ?? ''))
    if (unanswered) return `tool_use ids were found without tool_result blocks immediately after: ${unanswered}`
    const stray = results(index).find((id) => !calls(index - 1).includes(id))
    if (stray) return `unexpected tool_use_id found in tool_result blocks: ${stray}`
  }
  const ids = turns.flatMap((_, index) => calls(index))
  return new Set(ids).size < ids.length ? 'tool_use ids must be unique' : undefined
}
