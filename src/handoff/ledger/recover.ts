import { HEADINGS } from './facts-text.ts'
import { emptyLedger, type Ledger } from './ledger.ts'
import { FIRST_PROMPT_HEADING } from './ledger-text.ts'

/** A fenced block with the line that introduces it, a heading, or an item. */
const PART = /^(?:((?:Answering|Rejecting) .*):\n)?(`{3,})\n([\s\S]*?)\n\2$|^(#{2,3} .*)$|^- (.*)$/gm

/**
 * The words, files and commits that a handoff's own message shows. It stands in for a stored ledger that is gone:
 * pruned, or left on another machine.
 */
export function recoverLedger(message: string): Ledger {
  const ledger = emptyLedger()
  let heading = ''
  for (const [, about, , text, found, item] of message.matchAll(PART)) {
    heading = found ?? heading
    if (text !== undefined && heading === FIRST_PROMPT_HEADING) ledger.firstPrompt ??= text
    if (text !== undefined && heading.startsWith(HEADINGS.words)) ledger.words.push({ text, about })
    if (item && heading === HEADINGS.files) ledger.editedFiles.push(item)
    if (item && heading === HEADINGS.commits) {
      const [hash = '', ...subject] = item.split(' ')
      ledger.commits.push({ hash, subject: subject.join(' ') })
    }
  }
  return ledger
}
