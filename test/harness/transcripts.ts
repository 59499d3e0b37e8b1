import type { Reader } from '../../src/recall/transcript.ts'

/** Files in memory, by path. */
export function filesOf(contents: Record<string, string>): Reader {
  const all = new Map(Object.entries(contents).map(([path, text]) => [path, Buffer.from(text)]))
  return {
    stat: async (path) => (all.has(path) ? { kind: 'file', size: all.get(path).length } : undefined),
    read: async (path, { offset, length }) => all.get(path)?.subarray(offset, offset + length),
  }
}

/** Writes a transcript as the client does. Each method gives the id of its last row. */
export class TranscriptWriter {
  readonly lines: string[] = []
  /** The row that the next one follows. Setting it is a rewind. */
  newest: string | null = null

  get text(): string {
    return `${this.lines.join('\n')}\n`
  }

  row(fields: object): string {
    const uuid = `row-${this.lines.length}`
    const timestamp = new Date(Date.UTC(2027, 0, 2, 9, this.lines.length)).toISOString()
    this.lines.push(JSON.stringify({ parentUuid: this.newest, ...fields, uuid, timestamp }))
    this.newest = uuid
    return uuid
  }

  user(content: string | object[], fields?: object): string {
    return this.row({ type: 'user', message: { role: 'user', content }, ...fields })
  }

  block(block: object, id = `msg_${this.lines.length}`): string {
    return this.row({ type: 'assistant', message: { id, role: 'assistant', content: [block] } })
  }

  reply(text: string, id?: string): string {
    return this.block({ type: 'text', text }, id)
  }

  result(id: string, content: unknown, isError = false, toolUseResult?: object): string {
    return this.user([{ type: 'tool_result', tool_use_id: id, content, is_error: isError }], { toolUseResult })
  }

  call(name: string, input: object, output: unknown, id = `toolu_${this.lines.length}`): string {
    this.block({ type: 'tool_use', id, name, input })
    return this.result(id, output)
  }

  compaction(summary: string, fields?: object): string {
    this.row({
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: this.newest,
      ...fields,
    })
    const opening = 'This session is being continued from a previous conversation that ran out of context.'
    return this.user(summary.startsWith('<') ? summary : `${opening}\n${summary}`, { isCompactSummary: true })
  }
}
