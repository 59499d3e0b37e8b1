// Gathers a run's items from its transcripts, the outputs that the client saved beside them, and its briefs.
import type { Handoff } from '../handoff/handoff.ts'
import { counted } from '../handoff/markdown.ts'
import { type Item, itemOfText, itemsOf } from './items.ts'
import { MOST_BYTES, type OpenFile, piecesOf, readTranscript } from './transcript.ts'

const MOST_SAVED_BYTES = 64 * 2 ** 20

/** How the client says that it put a long output in a file. Only the two names are taken from it. */
const SAVED = /^(?:<persisted-output>\n|Error: result \().*?saved to.*[\\/]([\w-]+)[\\/]tool-results[\\/](\w[\w.-]*\w)/

export interface Run {
  /** Oldest first. */
  transcripts: readonly string[]
  /** Oldest first. */
  handoffs: readonly Pick<Handoff, 'brief' | 'createdAt' | 'source'>[]
  /** The transcript of the conversation that asks. Without one, every transcript is read to its end. */
  current?: string
}

export interface RunItems {
  /** Oldest first. */
  items: Item[]
  /** What could not be read, each in a sentence. */
  gaps: string[]
}

export type Open = (path: string) => Promise<OpenFile | undefined>

async function textOf(file: OpenFile, most: number): Promise<string> {
  let text = ''
  for await (const piece of piecesOf(file, 0, Math.min(file.size, most))) text += piece
  return text
}

/** With a `ref`, only the items that it names. */
export async function gatherRun(run: Run, open: Open, ref?: string, mostBytes = MOST_BYTES): Promise<RunItems> {
  const gaps = new Set<string>()
  const found: Item[][] = []
  let room = mostBytes
  let savedRoom = MOST_SAVED_BYTES

  async function addSavedOutput(item: Item, transcript: string): Promise<void> {
    const at = item.call?.outputAt
    const [, session, name] = (at && SAVED.exec(item.text.slice(at, at + 1000))) || []
    if (!name) return
    // Any tool can print those words, so the path is built here and stays among the client's saved outputs.
    const file = await open(transcript.replace(/[^\\/]*$/, `${session}/tool-results/${name}`))
    const saved = file && savedRoom > 0 && (await textOf(file, savedRoom).catch(() => undefined))
    if (saved) item.text = item.text.slice(0, at) + saved
    savedRoom -= file?.size ?? 0
    if (!saved || savedRoom < 0) gaps.add('Some long outputs are gone or too large, so only their start was read.')
  }

  for (const path of run.transcripts.toReversed()) {
    const isCurrent = path === run.current
    // A conversation can go on after it was handed off, and that is another run.
    const handoff = run.current && !isCurrent ? run.handoffs.findLast(({ source }) => source.transcript === path) : null
    const file = await open(path)
    const read = file && (await readTranscript(file, handoff?.source.row, room).catch(() => undefined))
    if (!read) {
      gaps.add(`The transcript ${path} is gone or cannot be read.`)
      continue
    }
    if (file.size > room) gaps.add(`Only the newest ${mostBytes / 2 ** 20} MiB of the transcripts were read.`)
    else if (read.damagedLines > 0) gaps.add(`Skipped ${counted(read.damagedLines, 'damaged line')} of ${path}.`)
    room -= file.size
    const items = read.exchanges
      .flatMap((exchange, index) =>
        itemsOf(exchange).map((item) => (isCurrent && index >= read.compacted ? { ...item, isHidden: true } : item)),
      )
      .filter((item) => (ref ? item.ref === ref : !item.isHidden))
    for (const item of items.toReversed()) await addSavedOutput(item, path)
    found.unshift(items)
  }

  const briefs = run.handoffs
    .map(({ brief, createdAt }) => itemOfText('brief', brief.text, createdAt))
    .filter((item) => item.text && (!ref || item.ref === ref))
  // A forked conversation starts with a copy of the other's rows.
  const seen = new Set<string>()
  const items = [...found.flat(), ...briefs].filter(({ call, ref, at, who }) => {
    const key = call?.id ?? (who === 'brief' ? ref : ref + at)
    return !seen.has(key) && seen.add(key)
  })
  return { items: items.sort((a, b) => (a.at < b.at ? -1 : a.at > b.at ? 1 : 0)), gaps: [...gaps] }
}
