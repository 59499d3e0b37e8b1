// `/handoff-resume`: starts an empty conversation from a handoff, and asks no model.
import type { CommandRunResult, EngineInterface } from 'claude-code'
import { quotedAccount } from '../../handoff/conversation/envelope.ts'
import { type Exchange, hasRecap, isBareCommand, isReply } from '../../handoff/conversation/exchange.ts'
import { hasBegun } from '../../handoff/conversation/read.ts'
import { counted } from '../../handoff/markdown.ts'
import { oneLine, printable } from '../../shared/text.ts'
import type { Saved } from '../../store/handoffs.ts'
import { conversationNow, sourceNow } from '../client/conversation.ts'
import { entriesOf, lastRecorded, pathFrom, readText } from '../client/files.ts'
import { gather } from '../facts/gather.ts'
import { makeHandoff } from '../pipeline.ts'
import type { State } from '../state.ts'
import { findHandoff, publish, type Recorded, recentHandoffs, recordedIn, sessionsFrom } from '../store/keep.ts'
import { causeOf } from '../ui/log.ts'
import { showPane } from '../ui/pane.ts'
import { recordLine, showStatus } from '../ui/status.ts'

const MOST_FILE_BYTES = 64 * 1024
const MOST_READ = 40
/** How many of the project's newest conversations are looked at for a fork. */
const MOST_SEARCHED = 10
const ROW = /"uuid":"([\w-]+)","timestamp"/g

async function fromFile($: EngineInterface, name: string): Promise<CommandRunResult> {
  try {
    const text = await readText($, await pathFrom($, name, await $.session.cwd()), MOST_FILE_BYTES)
    if (!/^[^\0]+$/.test(text.trim())) throw new Error('it is empty or not text')
    return {
      text: "Claude has it, as someone else's account. Say what to do next.",
      context: [quotedAccount(printable(text))],
    }
  } catch (error) {
    const cause = causeOf(error).replace(/.*ENOENT.*/s, 'no handoff or file has that name')
    throw new Error(`Cannot start from ${name}: ${cause}. "carryover handoffs" lists yours.`)
  }
}

interface Sequel {
  transcript: string
  exchanges: Recorded
}

/**
 * The conversations that went on from a handoff: those that it opened, the one that it is of, and their forks. The
 * one that went furthest is first.
 */
async function sequelsOf(
  $: EngineInterface,
  state: State,
  { handoff, reference }: Saved,
  here: string,
): Promise<Sequel[]> {
  const { createdAt, source } = handoff
  const beside = (name: string): string => (source.transcript ?? here).replace(/[^\\/]*$/, name)
  const opened = (await sessionsFrom($, state, reference)).map((session) => beside(`${session}.jsonl`))
  const newer = (await entriesOf($, beside('.')))
    .filter(({ name, mtimeMs }) => name.endsWith('.jsonl') && mtimeMs > Date.parse(createdAt))
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
    .slice(0, MOST_SEARCHED)
    .map(({ name }) => beside(name))
  const known = [source.transcript ?? '', ...opened]
  const sequels: Sequel[] = []
  for (const transcript of new Set([...known, ...newer])) {
    const all = (await recordedIn($, transcript)) ?? []
    const isOurs =
      known.includes(transcript) ||
      hasRecap(all, reference) ||
      (await lastRecorded($, transcript, RegExp(`"uuid":"(${source.row})"`, 'g')))
    const exchanges = all.filter((one) => one.at > createdAt && one.kind !== 'recap' && !isBareCommand(one))
    if (isOurs && exchanges.length > 0) sequels.push({ transcript, exchanges })
  }
  return sequels.sort((a, b) => b.exchanges.length - a.exchanges.length)
}

/** The run goes on with a new handoff: the old brief, and a ledger that has counted what followed. */
async function fromHandoff($: EngineInterface, state: State, old: Saved): Promise<CommandRunResult> {
  const { handoff, reference } = old
  const here = await sourceNow($)
  const sequels = await sequelsOf($, state, old, here.transcript ?? '')
  const { transcript, exchanges = [] } = sequels[0] ?? {}
  // A fork starts with the same rows as the conversation that it came from.
  const times = new Set(exchanges.map(({ at }) => at))
  const leftOut = sequels
    .filter((other) => other.exchanges.some((one) => isReply(one) && !times.has(one.at)))
    .map((one) => ` Left out: what followed in conversation ${/([\w-]+)\.jsonl$/.exec(one.transcript)?.[1]}.`)
  // What that conversation says from now on is another run.
  const from = transcript ? { transcript, row: await lastRecorded($, transcript, ROW) } : handoff.source
  const source = { ...from, session: here.session, transcript: here.transcript && (from.transcript ?? here.transcript) }
  const recap: Exchange = { kind: 'recap', text: '', reference }
  const conversation = { exchanges: [recap, ...exchanges] as Exchange[], skills: [], reminders: [], attached: [] }
  const facts = await gather($, state, Promise.resolve(conversation), source)
  // With no reply among them, the pipeline itself tells what followed the old brief.
  if (exchanges.some(isReply)) conversation.exchanges.unshift(...handoff.since)
  // A transcript does not say which process started a shell.
  facts.ledger.background = facts.ledger.background.filter(
    ({ kind, id }) => kind === 'agent' || handoff.ledger.background.some((one) => one.id === id),
  )
  facts.numbers = handoff.numbers
  const brief = { ...handoff.brief, seenUpTo: 0 }
  const { saved, message } = await makeHandoff($, state, facts, { mode: 'fresh-session', isWaiting: true }, brief)
  await publish($, state, saved)
  const more = transcript ? ` and ${counted(exchanges.length, 'later message')}` : ''
  return { text: `Claude has ${handoff.id}${more}.${leftOut.join('')} Say what to do next.`, context: [message] }
}

/** The newest handoff of a run: the latest, or the one that the user picks. */
async function choose($: EngineInterface, state: State): Promise<string | undefined> {
  const all = await recentHandoffs($, state, MOST_READ)
  const ends = all.filter(({ reference }) => !all.some(({ previous }) => previous === reference))
  if (!ends[0]) throw new Error('This project has no handoff. Name a file.')
  if (!ends[1] || !state.isInteractive) return ends[0].id
  const options = ends.map((record) => ({ value: record.id, label: recordLine(record) }))
  return showPane($, 'Start from which handoff?', options)
}

export async function resume($: EngineInterface, state: State, args: string): Promise<CommandRunResult> {
  if (hasBegun(await conversationNow($))) throw new Error('This conversation has begun. Run /clear first.')
  const name = oneLine(args).replace(/^@?(["']?)(.*)\1$/, '$2') || (await choose($, state))
  if (!name) return {}
  showStatus($)
  const saved = await findHandoff($, state, name)
  return saved ? fromHandoff($, state, saved) : fromFile($, name)
}
