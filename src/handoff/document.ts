// A handoff as a Markdown file. Nothing in it is clipped, and tool output stays out. Mask it before it is written.

import { numbersText } from './brief/brief.ts'
import { factsText } from './ledger/facts-text.ts'
import { emptyLedger, type Ledger } from './ledger/ledger.ts'
import { ledgerText } from './ledger/ledger-text.ts'
import { changeText } from './ledger/spec-change.ts'
import { paragraphs, section } from './markdown.ts'
import { briefText, carriedBy, type Material } from './message/message.ts'
import { narrate } from './message/narration.ts'
import { relativeTo, withoutRoot } from './paths.ts'
import { SINCE_HEADING } from './recap.ts'

const WHOLE = Number.POSITIVE_INFINITY

const titleOf = (createdAt: string): string => `# Handoff of ${createdAt.slice(0, 10)} ${createdAt.slice(11, 19)} UTC`

export function documentOf(material: Material, createdAt: string): string {
  const { firstPrompt, ledger } = ledgerText(material.ledger, material.setting, WHOLE)
  const since = carriedBy(material).map((exchange) => narrate(exchange, 'calls'))
  const text = paragraphs(
    titleOf(createdAt),
    briefText(material.brief),
    changeText(material.change),
    section(SINCE_HEADING, paragraphs(...since)),
    firstPrompt,
    ledger,
    section('## Skills in force', material.ledger.skills.map(({ name }) => `- ${name}`).join('\n')),
    numbersText(material.numbers),
  )
  return `${text}\n`
}

/** A shorter line, such as "yes", is no one's words in particular. */
const SHORTEST_QUOTE = 16

function withoutQuotes(text: string, { firstPrompt = '', words }: Ledger): string {
  const said = [firstPrompt, ...words.map((word) => word.text)]
  const quotes = said.flatMap((one) => one.split(/\n|(?<=[.?!]) /)).map((line) => line.trim().replace(/[.?!]$/, ''))
  return quotes
    .filter(({ length }) => length >= SHORTEST_QUOTE)
    .reduce((rest, quote) => rest.replaceAll(quote, "[the user's words, in the private copy]"), text)
}

/** The copy in a change folder gets committed, so it has none of the user's words and no path from their machine. */
export function changeDocumentOf({ brief, change, ledger, setting }: Material, createdAt: string): string {
  const { editedFiles, commits, references, todos, tasks, branch } = ledger
  const inProject = editedFiles.filter((file) => relativeTo(setting.root, file) !== file)
  const shared = { editedFiles: inProject, commits, references, todos, tasks, branch }
  const facts = factsText({ ...emptyLedger(), ...shared }, { ...setting, isPlanMode: false }, WHOLE)
  // With no brief, the text is an earlier handoff's, which quotes the conversation.
  const account = brief.writer === 'facts' ? '' : withoutQuotes(briefText(brief), ledger)
  const text = paragraphs(titleOf(createdAt), changeText(change), account, section('## Ledger', facts))
  return `${withoutRoot(text, setting.root)}\n`
}
