// A handoff as the model is given it.
import { type Brief, numbersText } from '../brief/brief.ts'
import { envelop, openEnvelope } from '../conversation/envelope.ts'
import { callsIn, type Exchange, isReply, isRequest, wasStopped } from '../conversation/exchange.ts'
import type { Handoff } from '../handoff.ts'
import { LEDGER_TOKENS, ledgerText, SKILLS_TOKENS, skillsText } from '../ledger/ledger-text.ts'
import { changeText } from '../ledger/spec-change.ts'
import { counted, fenced, paragraphs, section } from '../markdown.ts'
import { refOfCall, refOfText } from '../ref.ts'
import { clip, newestWithin } from '../tokens.ts'
import { narrate, ranLine } from './narration.ts'

const BRIEF_TOKENS = 8000
const CUT_CALLS_TOKENS = 2000

const RECALL =
  'For an exact error, output, report or wording from before this handoff, call mcp__carryover__recall with a query, or with the ref of a cut mark, before you guess, ask again or rerun anything.'

const NEW_PLAN_FILE = 'This session gets a new plan file. Copy the plan there from the old one before ExitPlanMode.'

const WAITING = "The conversation stopped there. The user's next message says what to do now."

/** Whether a prompt is such a message and nothing more, and so asks for no reply. */
export const waitsForPrompt = (text: string): boolean =>
  text.trimEnd().split('\n').at(-2) === WAITING && openEnvelope(text)?.rest === ''

export interface Delivery {
  /** Where the handoff is stored: the reference to its data, and its Markdown if there is one. */
  reference: string
  file?: string
  instructions: string
  /** The most tokens that the message should take. Where that is tight, the ledger and the skills shrink. */
  room: number
  /** The client's tail has results that were clipped. */
  isTailClipped?: boolean
  /** What the reader does next where no tail follows: go on with the turn, or wait as after a turn that has ended. */
  isMidTurn?: boolean
  /** The message starts no turn, and is read with the user's next prompt. */
  isWaiting?: boolean
}

export function briefText({ text, writer, unseen, unverified = [] }: Brief, budget = BRIEF_TOKENS): string {
  const basis: Partial<Record<Brief['writer'], string>> = {
    facts: `No model could write a brief, so the ledger stands in.${text && ' This is the previous brief, and it is out of date:'}`,
    haiku: `Written from a digest: tool output was clipped${unseen ? `, and ${counted(unseen, 'earlier message')} cut` : ''}.`,
  }
  return paragraphs(
    '## Brief',
    basis[writer],
    text && fenced(clip(text, budget, refOfText(text))),
    unverified.length > 0 &&
      `Unverified, since the conversation does not bear them out:\n${fenced(unverified.join('\n'))}`,
  )
}

function nextMoveAfter(since: readonly Exchange[], isMidTurn: boolean): string {
  const last = since.findLastIndex(isReply)
  const reply = since[last]
  if (since.slice(last + 1).some(isRequest)) return "The user's last message has not been answered yet. Answer it now."
  if (!isMidTurn && wasStopped(since))
    return 'The user stopped you there. Do not take the work up again until they say so.'
  if (isMidTurn || (reply && isReply(reply) && reply.calls.length > 0))
    return 'You were in the middle of a turn. Carry on from there, and act on the newest result or note.'
  return 'Your turn had ended with that reply. If it asked the user something, the question is still open. Start nothing new unasked.'
}

/** The client does not store a result that we clipped, so after a resume only this list says that its call was made. */
function clippedCalls(tail: readonly Exchange[]): string {
  const lines = callsIn(tail).map((call) => `${ranLine(call)} (ref ${refOfCall(call.id)})`)
  return `The results of these newest calls were too large, and are cut:\n${newestWithin(lines, CUT_CALLS_TOKENS).join('\n')}`
}

function sinceText({ since, tail = 0, brief, mode }: Handoff, delivery: Delivery): string {
  const { isTailClipped, isMidTurn = false, isWaiting } = delivery
  const told = since.slice(0, since.length - (mode === 'in-place' ? tail : 0))
  // A digest's cuts lie before its brief. Those of a resumed handoff lie here.
  const cut = brief.writer === 'haiku' && !isWaiting ? 0 : brief.unseen
  return section(
    '## Since the brief',
    paragraphs(
      told.length > 0 && 'The brief stops here. What follows is newer and overrides it.',
      cut > 0 && `[${counted(cut, 'message')} cut for room; search for them with recall]`,
      ...told.map((exchange) => narrate(exchange, 'results')),
      isTailClipped && clippedCalls(since.slice(told.length)),
      mode !== 'in-place' && (isWaiting ? WAITING : nextMoveAfter(since, isMidTurn)),
    ),
  )
}

/** In place, the client restores skills and loaded tools itself, and where its own summary is the brief it has already given that. */
export function messageOf(handoff: Handoff, delivery: Delivery): string {
  const { brief, mode, setting, change, numbers } = handoff
  const { reference, file, instructions, room } = delivery
  const facts = mode === 'in-place' ? { ...handoff.ledger, tools: [] } : handoff.ledger
  const { firstPrompt, ledger } = ledgerText(facts, setting, Math.min(LEDGER_TOKENS, room / 2), brief.text)
  const isAddition = brief.writer === 'built-in' && mode === 'in-place'
  const body = paragraphs(
    isAddition
      ? 'Carryover adds these facts to the summary. They are a record, not a new request.'
      : instructions.trim(),
    file && `${RECALL}\n\nThe handoff file: ${file}`,
    firstPrompt,
    !isAddition && briefText(brief),
    changeText(change),
    ledger,
    mode !== 'in-place' && setting.isPlanMode && handoff.ledger.plan?.path && NEW_PLAN_FILE,
    mode !== 'in-place' && skillsText(handoff.ledger.skills, Math.min(SKILLS_TOKENS, room / 4)),
    !isAddition && numbersText(numbers),
    sinceText(handoff, delivery),
  )
  return envelop(reference, body)
}
