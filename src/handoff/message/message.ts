import { type Brief, type Numbers, numbersText } from '../brief/brief.ts'
import { envelop } from '../conversation/envelope.ts'
import { type Exchange, isReply, wasStopped } from '../conversation/exchange.ts'
import { tokensOfExchanges } from '../conversation/sizes.ts'
import type { Setting } from '../ledger/facts-text.ts'
import type { Ledger } from '../ledger/ledger.ts'
import { LEDGER_TOKENS, ledgerText, SKILLS_TOKENS, skillsText } from '../ledger/ledger-text.ts'
import { changeText, type SpecChange } from '../ledger/spec-change.ts'
import { counted, paragraphs, section } from '../markdown.ts'
import { BRIEF_HEADING, SINCE_HEADING } from '../recap.ts'
import { tokensOf } from '../tokens.ts'
import { fitTail, type Tail } from './fit.ts'
import { narrate, ranList } from './narration.ts'

/** Everything that a handoff is made from. */
export interface Material {
  exchanges: readonly Exchange[]
  brief: Brief
  ledger: Ledger
  setting: Setting
  numbers: Numbers
  instructions: string
  change?: SpecChange
}

/** Where the handoff is stored: the reference to its ledger, and its file when that could be written. */
export interface Address {
  reference: string
  file?: string
}

export interface NewContext {
  message: string
  /** What follows the message as messages of their own. */
  tail: Exchange[]
}

export interface Form {
  /** The most tokens that the message and the tail may take together. */
  room: number
  /** A fresh session is given one text, so its tail is told inside the message. */
  isOneText: boolean
  /** Whether an unanswered prompt can be handed back with its images. */
  keepsMedia: boolean
}

/** How much of its budget the ledger gets, until the tail fits. The skills shrink faster. */
const SHARES = [1, 0.5, 0.25]
const RAN_LIST_TOKENS = 600
/** The headings, notes and RAN lists around the tail. */
const NOTES_TOKENS = 2 * RAN_LIST_TOKENS + 300

/** What came after the brief's writer stopped looking, and always the last reply. */
export function carriedBy({ exchanges, brief }: Pick<Material, 'exchanges' | 'brief'>): Exchange[] {
  const start = Math.min(brief.seenUpTo, Math.max(0, exchanges.findLastIndex(isReply)))
  return exchanges.slice(start).filter(({ kind }) => kind !== 'recap')
}

export function briefText({ text, writer, unseen }: Brief): string {
  if (writer === 'built-in') return ''
  const demoted = text.replace(/^ {0,3}#{1,2}(?=[ \t])/gm, '###')
  if (writer === 'facts') {
    const lack =
      'No model could write a brief, so the conversation was cut down to the facts in the ledger. The transcript has the rest.'
    return paragraphs(BRIEF_HEADING, lack, text && 'This is the previous brief, and it is out of date:', demoted)
  }
  const basis =
    writer === 'haiku' &&
    `Written from a digest: tool output was clipped, and ${counted(unseen, 'earlier message')} cut.`
  return paragraphs(BRIEF_HEADING, basis, demoted)
}

function headOf(material: Material, { file }: Address, share: number): string {
  const { firstPrompt, ledger } = ledgerText(material.ledger, material.setting, LEDGER_TOKENS * share)
  return paragraphs(
    material.instructions.trim(),
    file && `The handoff file: ${file}`,
    firstPrompt,
    briefText(material.brief),
    changeText(material.change),
    ledger,
    skillsText(material.ledger.skills, SKILLS_TOKENS * share * share),
    numbersText(material.numbers),
  )
}

function nextMoveAfter(kept: readonly Exchange[]): string {
  const last = kept.findLastIndex(isReply)
  const reply = kept[last]
  if (kept.slice(last + 1).some((turn) => turn.kind === 'user' && turn.isRequest)) {
    return "The user's last message has not been answered yet. Answer it now."
  }
  if (wasStopped(kept)) return 'The user stopped you there. Do not take the work up again until they say so.'
  if (reply && isReply(reply) && reply.calls.length > 0)
    return 'You were in the middle of a turn. Carry on from the last result.'
  return 'Your turn had ended with that reply. If it asked the user something, the question is still open. Start nothing new unasked.'
}

function sinceText({ kept, cut }: Tail, told: Exchange[], tail: Exchange[]): string {
  const ran = ranList(tail, RAN_LIST_TOKENS)
  return section(
    SINCE_HEADING,
    paragraphs(
      'The brief stops here. What follows is newer and overrides it.',
      cut.length > 0 &&
        `[${counted(cut.length, 'message')} cut for room. Their calls are listed; check the outcomes before you rely on them.]`,
      ranList(cut, RAN_LIST_TOKENS),
      ...told.map((exchange) => narrate(exchange, 'results')),
      ran && `These calls follow this message, and only their results there say how they went:\n${ran}`,
      nextMoveAfter(kept),
    ),
  )
}

/** Where the tail stops being told in the message and goes on as messages. */
function splitOf(kept: readonly Exchange[], { isOneText, keepsMedia }: Form): number {
  if (isOneText) return kept.length
  const last = kept.findLastIndex(isReply)
  const reply = kept[last]
  if (reply && isReply(reply) && reply.calls.length > 0) return 0
  const hasMedia = kept.slice(last + 1).some((turn) => turn.kind === 'user' && turn.mediaHandle)
  return keepsMedia && hasMedia ? last + 1 : kept.length
}

function assemble(head: string, fitted: Tail, reference: string, form: Form): NewContext {
  const split = splitOf(fitted.kept, form)
  const tail = fitted.kept.slice(split)
  return { message: envelop(reference, paragraphs(head, sinceText(fitted, fitted.kept.slice(0, split), tail))), tail }
}

/** The new context, within the room. Where it is tight the skills and the ledger shrink; undefined means no fit. */
export function compose(material: Material, address: Address, form: Form): NewContext | undefined {
  const carried = carriedBy(material)
  for (const share of SHARES) {
    const head = headOf(material, address, share)
    const room = form.room - tokensOf(head) - NOTES_TOKENS
    if (room < form.room / 4 && share !== SHARES.at(-1)) continue
    // Escapes in a call's input, or the fences around a text, can make the tail larger than it was measured.
    for (const tailRoom of [room, room / 2, room / 4]) {
      const fitted = fitTail(carried, tailRoom)
      const context = fitted && assemble(head, fitted, address.reference, form)
      if (context && tokensOf(context.message) + tokensOfExchanges(context.tail) <= form.room) return context
    }
  }
  return undefined
}

/** What is added to the built-in summary. The client restores the skills itself. */
export function supplement({ ledger, setting, change }: Material, { reference, file }: Address, room: number): string {
  const text = ledgerText(ledger, setting, Math.min(LEDGER_TOKENS, Math.max(room / 2, 1500)))
  const opening = 'Carryover adds these facts to the summary. They are a record, not a new request.'
  return envelop(
    reference,
    paragraphs(opening, file && `The handoff file: ${file}`, text.firstPrompt, changeText(change), text.ledger),
  )
}
