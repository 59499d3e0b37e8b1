// `/handoff-resume`: starts an empty conversation from a handoff, and asks no model.
import type { CommandRunResult, EngineInterface } from 'claude-code'
import { quotedAccount } from '../../handoff/conversation/envelope.ts'
import { type Exchange, isBareCommand, isReply } from '../../handoff/conversation/exchange.ts'
import { hasBegun } from '../../handoff/conversation/read.ts'
import { counted } from '../../handoff/markdown.ts'
import { readTranscript, type Transcript } from '../../recall/transcript.ts'
import { oneLine, printable } from '../../shared/text.ts'
import type { Saved } from '../../store/handoffs.ts'
import { conversationNow, sourceNow } from '../client/conversation.ts'
import { clientFiles, pathFrom, readText } from '../client/files.ts'
import { gather } from '../facts/gather.ts'
import { makeHandoff } from '../pipeline.ts'
import type { State } from '../state.ts'
import { findHandoff, publish, recentHandoffs, sessionFrom } from '../store/keep.ts'
import { causeOf } from '../ui/log.ts'
import { showPane } from '../ui/pane.ts'
import { recordLine, showStatus } from '../ui/status.ts'

const MOST_FILE_BYTES = 64 * 1024
const MOST_READ = 40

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

/** What followed a handoff: in the conversation that it opened or the one that it is of, whichever went on last. */
async function whatFollowed(
  $: EngineInterface,
  state: State,
  { handoff, reference }: Saved,
  here: string,
): Promise<{ transcript?: string; exchanges: Exchange[] }> {
  const { transcript } = handoff.source
  const session = await sessionFrom($, state, reference)
  const opened = session && (transcript ?? here).replace(/[^\\/]*$/, `${session}.jsonl`)
  let found: { transcript?: string; exchanges: Transcript['exchanges'] } = { exchanges: [] }
  for (const path of new Set([transcript, opened])) {
    const all = (path && (await readTranscript(clientFiles($), path))?.exchanges) || []
    const start = all.findIndex(({ at }) => at > handoff.createdAt)
    const exchanges = all
      .slice(start < 0 ? all.length : start)
      .filter((one) => one.kind !== 'recap' && !isBareCommand(one))
    if ((exchanges.at(-1)?.at ?? '') > (found.exchanges.at(-1)?.at ?? '')) found = { transcript: path, exchanges }
  }
  return found
}

/** The run goes on with a new handoff: the old brief, and a ledger that has counted what followed. */
async function fromHandoff($: EngineInterface, state: State, old: Saved): Promise<CommandRunResult> {
  const { handoff, reference } = old
  const here = await sourceNow($)
  const { transcript, exchanges } = await whatFollowed($, state, old, here.transcript ?? '')
  const from = transcript ? { transcript } : handoff.source
  const source = { ...from, session: here.session, transcript: here.transcript && (from.transcript ?? here.transcript) }
  const recap: Exchange = { kind: 'recap', text: '', reference }
  const conversation = { exchanges: [recap, ...exchanges], skills: [], reminders: [], attached: [] }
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
  return { text: `Claude has ${handoff.id}${more}. Say what to do next.`, context: [message] }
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
