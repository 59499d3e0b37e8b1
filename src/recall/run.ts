// Gathers a run's items from its transcripts, the outputs that the client saved beside them, and its briefs.

import type { Call } from '../handoff/conversation/exchange.ts'
import type { Handoff } from '../handoff/handoff.ts'
import { latestOfEach } from '../handoff/ledger/ledger.ts'
import { wordsInResult } from '../handoff/ledger/words.ts'
import { counted } from '../handoff/markdown.ts'
import { refOfCall } from '../handoff/ref.ts'
import { ignore } from '../shared/problem.ts'
import { type Item, itemOfCall, itemOfText, itemsOf, ledgerItems } from './items.ts'
import { sieveFor } from './sieve.ts'
import { type Caller, MOST_BYTES, piecesOf, type Reader, readTranscript } from './transcript.ts'

/** Of one saved output. */
const MOST_SAVED_BYTES = 16 * 2 ** 20

/** How the client says that it put a long output in a file. Only the two names are taken from it. */
const SAVED = /^(?:<persisted-output>\n|Error: result \().*?saved to.*[\\/]([\w-]+)[\\/]tool-results[\\/](\w[\w.-]*\w)/

export interface Run {
  /** Oldest first. */
  transcripts: readonly string[]
  /** Oldest first. */
  handoffs: readonly Pick<Handoff, 'brief' | 'createdAt' | 'source'>[]
  /** The newest handoff, or that of each of several runs. */
  ends: readonly Handoff[]
  /** The transcript of the conversation that asks. Without one, every transcript is read to its end. */
  current?: string
}

interface Wanted {
  query?: string
  ref?: string
}

export interface RunItems {
  /** Oldest first. */
  items: Item[]
  /** What could not be read, each in a sentence. */
  gaps: string[]
}

/** A run as it stands at one of its handoffs. */
export const runAt = (handoff: Handoff | undefined, handoffs: Run['handoffs'], current: string): Run => ({
  transcripts: latestOfEach([...(handoff?.ledger.transcripts ?? []), current].filter(Boolean)),
  handoffs,
  ends: handoff ? [handoff] : [],
  current,
})

/** With a query, all that a search needs; with a ref, only the items that it names. */
export async function gatherRun(
  run: Run,
  files: Reader,
  { query, ref }: Wanted,
  mostBytes = MOST_BYTES,
): Promise<RunItems> {
  const sieve = sieveFor<Item & { from?: Caller }>(query ?? '')
  function takes(call: Call, from: Caller): boolean {
    // It can hold the user's words, or name a saved output.
    if (wordsInResult(call).length > 0 || SAVED.test(call.output.slice(0, 1000))) return false
    if (!query) return Boolean(ref) && ref !== refOfCall(call.id)
    const item = itemOfCall(call, from.at)
    if (!item.isHidden) sieve.add({ ...item, from })
    return true
  }

  /** Puts an output that the client saved to a file in the place of its preview. */
  async function withSavedOutput(item: Item, transcript: string): Promise<Item> {
    const at = item.call?.outputAt
    const [, session, name] = (at && SAVED.exec(item.text.slice(at, at + 1000))) || []
    if (!name) return item
    // Any tool can print those words, so the path is built here and stays among the client's saved outputs.
    const path = transcript.replace(/[^\\/]*$/, `${session}/tool-results/${name}`)
    const stat = await files.stat(path).catch(ignore)
    const size = stat?.kind === 'file' ? stat.size : 0
    const most = Math.min(size, room, MOST_SAVED_BYTES)
    let saved = ''
    for await (const piece of piecesOf(files, path, 0, most)) saved += piece
    if (!saved || size > most) gaps.add('Of some long outputs, only the start could be read.')
    if (!saved) return item
    room -= most
    return { ...item, text: item.text.slice(0, at) + saved }
  }

  const isWanted = (item: Item): boolean => (ref ? item.ref === ref : !item.isHidden) && item.text !== ''
  const newest = run.current === undefined ? undefined : run.ends[0]
  const gaps = new Set<string>()
  const found: Item[] = []
  let room = mostBytes
  if (run.transcripts.length === 0 || (newest && !newest.source.transcript))
    gaps.add('Claude Code keeps no transcript of this conversation.')
  for (const path of run.transcripts.toReversed()) {
    const isCurrent = path === run.current
    // A conversation can go on after it was handed off, and that is another run.
    const isEarlier = run.current !== undefined && !isCurrent
    const end = isEarlier ? run.handoffs.findLast(({ source }) => source.transcript === path)?.source.row : undefined
    try {
      const read = await readTranscript(files, path, end, room, takes)
      if (!read) {
        // A new conversation's file comes a moment after its first rows.
        if (!isCurrent || newest?.source.transcript === path) gaps.add(`The transcript ${path} is gone.`)
        continue
      }
      if (read.size > room) gaps.add(`Only the newest ${mostBytes / 2 ** 20} MiB of the transcripts were read.`)
      else if (read.damagedLines > 0) gaps.add(`Skipped ${counted(read.damagedLines, 'damaged line')} of ${path}.`)
      room -= read.size
      // The handoff's time counts too, since the row that marks its compaction is written a moment later.
      const hasLeft = (at: string, isCompacted?: boolean): boolean =>
        isCompacted !== undefined && (!isCurrent || isCompacted || at < (newest?.createdAt ?? ''))
      sieve.held = sieve.held.flatMap(({ from, ...item }) =>
        !from || hasLeft(from.at, read.isCompacted(from)) ? item : [],
      )
      const items = read.exchanges
        .filter(({ at }, index) => ref || hasLeft(at, index < read.compacted))
        .flatMap(itemsOf)
        .filter(isWanted)
      for (const item of items.reverse()) {
        const whole = await withSavedOutput(item, path)
        if (query && item.call) sieve.add(whole)
        else found.push(whole)
      }
    } catch (error) {
      sieve.held = sieve.held.filter(({ from }) => !from)
      gaps.add(`The transcript ${path} could not be read whole (${error}).`)
    }
  }

  const briefs = run.handoffs.map(({ brief, createdAt }) => itemOfText('brief', brief.text, createdAt))
  // A forked conversation starts with a copy of the other's rows.
  const seen = new Set<string>()
  const items = [...found.reverse(), ...sieve.held, ...briefs.filter(isWanted)].filter(
    ({ call, ref, at, who, part }) => {
      const key = call ? `${call.id} ${part?.from ?? 0}` : who === 'brief' ? ref : ref + at
      return !seen.has(key) && seen.add(key)
    },
  )
  const refs = new Set(items.map((item) => item.ref))
  for (const item of run.ends.flatMap((end) => ledgerItems(end, ref)))
    if (isWanted(item) && !refs.has(item.ref) && refs.add(item.ref)) items.push(item)
  const retracted = new Set(run.ends.flatMap(({ ledger }) => ledger.retracted.map((word) => word.ref)))
  for (const item of items) if (item.who === 'user' && retracted.has(item.ref)) item.about = 'Taken back since'
  return { items: items.sort((a, b) => (a.at < b.at ? -1 : a.at > b.at ? 1 : 0)), gaps: [...gaps] }
}
