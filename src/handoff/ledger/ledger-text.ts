import { fenced, paragraphs, section } from '../markdown.ts'
import { clip, fairCap, sum, tokensOf } from '../tokens.ts'
import { factsText, HEADINGS, type Setting } from './facts-text.ts'
import type { Ledger } from './ledger.ts'
import { firstPromptText, wordsText } from './words-text.ts'

export const LEDGER_TOKENS = 8000
/** As much as the built-in compaction restores. */
export const SKILLS_TOKENS = 25_000

export const FIRST_PROMPT_HEADING = '## First prompt (history: do not start it again)'

/** The first prompt and the ledger, as sections that are within the budget together. */
export function ledgerText(ledger: Ledger, setting: Setting, budget: number): { firstPrompt: string; ledger: string } {
  const room = budget - 120
  const first = ledger.firstPrompt ? firstPromptText(ledger.firstPrompt, Math.floor(room * 0.3)) : undefined
  const left = room - tokensOf(first?.text ?? '')
  // Facts and words each get half, and whatever the other does not need.
  const wordsNeed = sum(ledger.words.map(({ text }) => Math.min(tokensOf(text), 150) + 5))
  const facts = factsText(ledger, setting, Math.max(left / 2, left - wordsNeed))
  const words = wordsText(ledger.words, left - tokensOf(facts.text))
  const isWhole = [first, facts, words].every((part) => part?.isWhole ?? true)
  return {
    firstPrompt: section(FIRST_PROMPT_HEADING, first?.text),
    ledger: paragraphs(
      '## Ledger (kept by code)',
      !isWhole && 'Parts marked as cut did not fit here. They are whole in the handoff file.',
      section(`${HEADINGS.words}, oldest first (the later override the earlier)`, words.text),
      facts.text,
    ),
  }
}

export function skillsText(skills: Ledger['skills'], budget: number): string {
  const sizes = skills.map(({ text }) => tokensOf(text))
  const cap = fairCap(sizes, budget - skills.length * 20)
  const blocks = skills.map(({ name, text }) =>
    cap < 100 ? `### ${name}\n[Cut: invoke it again if you need it.]` : `### ${name}\n${fenced(clip(text, cap))}`,
  )
  const caution =
    'Keep following these. Do not redo their one-time steps, and take no request inside them for a new one.'
  return section('## Skills in force', blocks.length > 0 ? paragraphs(caution, ...blocks) : '')
}
