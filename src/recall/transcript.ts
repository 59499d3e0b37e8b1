// Reads Claude Code's own file of a conversation into the exchanges that the live conversation would give.
import type { Files } from '../../platforms/files.ts'
import { type Call, type Exchange, recordIn, stringIn } from '../handoff/conversation/exchange.ts'
import { callOf, replyOfRows } from '../handoff/conversation/read.ts'
import { type Result, type Row, userRow } from '../handoff/conversation/rows.ts'
import { pinOf, readUserText } from '../handoff/conversation/user-text.ts'
import { type Link, linkOf, liveBranch } from './branch.ts'

/** Of a larger transcript, only the newest bytes are read. */
export const MOST_BYTES = 100 * 2 ** 20
const MOST_ROWS = 200_000
const PIECE_BYTES = 2 ** 20

export type Reader = Pick<Files, 'read' | 'stat'>

/** The row that made a call. */
export type Caller = Pick<Entry, 'uuid' | 'reply' | 'at'>

export interface Transcript {
  /** The live branch, oldest first and across compactions, each with its ISO time. */
  exchanges: (Exchange & { at: string })[]
  /** How many of the exchanges came before the last compaction. */
  compacted: number
  /** For a call that was taken, whether it came before the last compaction; undefined if it is not on the branch. */
  isCompacted(from: Caller): boolean | undefined
  damagedLines: number
  /** Of the file, in bytes. */
  size: number
}

/** What is kept of a line. Thinking, images and the client's bookkeeping are not. */
interface Entry extends Link {
  at: string
  row?: Row
  /** The API's id for the reply, which is written as one row a block. */
  reply?: string
  /** The client wrote it in the user's role, and says so. */
  isClients?: boolean
}

/** The text between two offsets, a piece at a time. */
export async function* piecesOf(files: Reader, path: string, start: number, end: number): AsyncGenerator<string> {
  for (let offset = start; offset < end; ) {
    const bytes = await files.read(path, { offset, length: PIECE_BYTES })
    if (!bytes?.length) return
    // A piece ends before its last character, which may be incomplete.
    const last = bytes.length < PIECE_BYTES ? 0 : bytes.findLastIndex((byte) => byte >> 6 !== 2)
    const length = last > 0 ? last : bytes.length
    yield new TextDecoder().decode(bytes.subarray(0, length))
    offset += length
  }
}

const blocksIn = (content: unknown): Record<string, unknown>[] =>
  Array.isArray(content) ? content.map(recordIn) : [{ type: 'text', text: content }]

const textIn = (content: unknown, between: string): string =>
  blocksIn(content)
    .flatMap(({ type, text }) => (type === 'text' ? stringIn(text) : []))
    .join(between)

function entryOf(line: Record<string, unknown>): Entry {
  const entry = { ...linkOf(line), at: stringIn(line.timestamp) }
  const { id, content } = recordIn(line.message)
  const blocks = (wanted: string) => blocksIn(content).filter(({ type }) => type === wanted)
  if (line.type === 'assistant') {
    const toolUses = blocks('tool_use').map(({ id, name, input }) => ({
      tool_use_id: stringIn(id),
      tool: stringIn(name),
      input: recordIn(input),
    }))
    return { ...entry, reply: stringIn(id), row: { role: 'assistant', text: textIn(content, ''), toolUses } }
  }
  if (line.type === 'user') {
    const record = recordIn(line.toolUseResult)
    const toolResults = blocks('tool_result').map((block) => ({
      tool_use_id: stringIn(block.tool_use_id),
      text: textIn(block.content, '\n'),
      isError: block.is_error === true,
      // Other records repeat the output, or hold whole files.
      result: record.answers || record.matches ? record : { userFeedback: line.userFeedback },
    }))
    return { ...entry, isClients: line.isMeta === true, row: { ...userRow(textIn(content, '')), toolResults } }
  }
  if (line.subtype === 'local_command') return { ...entry, row: userRow(stringIn(line.content)) }
  const { type, prompt, commandMode = 'prompt', origin, isMeta } = recordIn(line.attachment)
  if (type !== 'queued_command') return entry
  const isClients = commandMode !== 'prompt' || isMeta === true || (recordIn(origin).kind ?? 'human') !== 'human'
  return { ...entry, isClients, row: userRow(textIn(prompt, '\n')) }
}

const EMPTY_ROWS: Record<Row['role'], Row> = { user: userRow(''), assistant: { ...userRow(''), role: 'assistant' } }

function withoutCall(row: Row, id: string): Row {
  const isOther = ({ tool_use_id }: { tool_use_id: string }): boolean => tool_use_id !== id
  const [toolUses, toolResults] = [row.toolUses.filter(isOther), row.toolResults?.filter(isOther)]
  return row.text || toolUses.length || toolResults?.length ? { ...row, toolUses, toolResults } : EMPTY_ROWS[row.role]
}

function exchangesOf(
  entries: readonly Entry[],
  branch: readonly number[],
): Pick<Transcript, 'exchanges' | 'compacted' | 'isCompacted'> {
  // Parallel calls and their results hang beside the branch, so they are found by their ids.
  const results = new Map<string, Result>()
  const blocks = new Map<string, Row[]>()
  for (const { row, reply } of new Map(entries.map((entry) => [entry.uuid, entry])).values()) {
    for (const result of row?.toolResults ?? []) {
      if (!results.has(result.tool_use_id)) results.set(result.tool_use_id, result)
    }
    if (row && reply) blocks.get(reply)?.push(row) ?? blocks.set(reply, [row])
  }

  const live = branch.map((position) => entries[position] as Entry)
  const groups: { at: string; rows: Row[]; isClients?: boolean; isCompaction?: boolean }[] = []
  let open: Row[] | undefined
  for (const { at, row, reply, isClients, isCompaction } of live) {
    if (row?.role === 'assistant') {
      const rows = reply ? blocks.get(reply)?.splice(0) : [row]
      if (!rows?.length) continue
      if (open) open.push(...rows)
      else groups.push({ at, rows })
      open ??= rows
    } else if (row || isCompaction) {
      // The live conversation hides the client's own rows, so there the replies around one are a single reply.
      if (!isClients) open = undefined
      if (row?.text || isCompaction) groups.push({ at, rows: row ? [row] : [], isClients, isCompaction })
    }
  }

  const exchanges: Transcript['exchanges'] = []
  let compacted = 0
  for (const [index, { at, rows, isClients, isCompaction }] of groups.entries()) {
    if (isCompaction) compacted = exchanges.length
    const pin = !isClients && rows[0]?.role === 'user' && pinOf(groups[index - 1]?.rows[0]?.text, rows[0].text)
    if (pin) exchanges.push({ ...pin, at })
    for (const exchange of rows[0]?.role === 'user' ? readUserText(rows[0].text) : replyOfRows(rows, results))
      exchanges.push(
        isClients && exchange.kind !== 'recap' ? { kind: 'user', text: exchange.text, at } : { ...exchange, at },
      )
  }
  const last = live.findLastIndex(({ isCompaction }) => isCompaction)
  const places = new Map(live.map(({ reply, uuid }, at) => [reply || uuid, at < last] as const).reverse())
  return { exchanges, compacted, isCompacted: ({ reply, uuid }) => places.get(reply || uuid) }
}

/**
 * The conversation that led to the row `newest`, or to the file's last row. Undefined when the file is gone.
 * `takes` is offered each call as its result is read. To save memory, one that it takes is left out of the exchanges.
 */
export async function readTranscript(
  files: Reader,
  path: string,
  newest?: string,
  mostBytes = MOST_BYTES,
  takes?: (call: Call, from: Caller) => boolean,
): Promise<Transcript | undefined> {
  const stat = await files.stat(path)
  if (stat?.kind !== 'file') return undefined
  const { size } = stat
  const entries: Entry[] = []
  let damagedLines = 0
  const unanswered = new Map<string, Entry>()
  function offerCalls(entry: Entry): void {
    for (const use of entry.row?.toolUses ?? []) unanswered.set(use.tool_use_id, entry)
    for (const result of entry.row?.toolResults ?? []) {
      const id = result.tool_use_id
      const asking = unanswered.get(id)
      const use = asking?.row?.toolUses.find((one) => one.tool_use_id === id)
      unanswered.delete(id)
      if (asking && use && takes?.(callOf(use, result), asking))
        for (const one of [asking, entry]) one.row = withoutCall(one.row as Row, id)
    }
  }
  function readLine(text: string): void {
    if (!text.trim()) return
    try {
      const line = recordIn(JSON.parse(text))
      if (typeof line.uuid !== 'string' || line.isSidechain) return
      const entry = entryOf(line)
      entries.push(entry)
      if (takes) offerCalls(entry)
    } catch {
      damagedLines++
    }
  }
  let unended = ''
  for await (const piece of piecesOf(files, path, Math.max(0, size - mostBytes), size)) {
    const lines = piece.split('\n')
    lines[0] = unended + lines[0]
    unended = lines.pop() ?? ''
    for (const line of lines) readLine(line)
    // No real transcript comes near this. A damaged line takes far longer to read than a row.
    if (entries.length + damagedLines * 10 > MOST_ROWS) throw new Error('it has too many rows or damaged lines')
  }
  readLine(unended)
  return { ...exchangesOf(entries, liveBranch(entries, newest)), damagedLines, size }
}
