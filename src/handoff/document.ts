// A handoff as a Markdown file. Nothing in it is clipped, and tool output stays out. Mask it before it is written.
import { numbersText } from './brief.ts'
import { factsText } from './ledger/facts-text.ts'
import { emptyLedger } from './ledger/ledger.ts'
import { ledgerText } from './ledger/ledger-text.ts'
import { paragraphs, section } from './markdown.ts'
import { briefText, carriedBy, type Material } from './message.ts'
import { changeText } from './minispec.ts'
import { narrate } from './narration.ts'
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

/** The copy in a change folder gets committed, so it has none of the user's words and nothing of their machine. */
export function changeDocumentOf({ brief, change, ledger, setting }: Material, createdAt: string): string {
  const { editedFiles, commits, references, todos, tasks, branch } = ledger
  const inProject = editedFiles.filter((file) => file.startsWith(setting.root))
  const shared = { editedFiles: inProject, commits, references, todos, tasks, branch }
  const facts = factsText({ ...emptyLedger(), ...shared }, { ...setting, isPlanMode: false }, WHOLE).text
  const text = paragraphs(titleOf(createdAt), changeText(change), briefText(brief), section('## Ledger', facts))
  return `${text.replaceAll(setting.root, '.')}\n`
}
