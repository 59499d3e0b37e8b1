import { fenced, paragraphs, section } from '../markdown.ts'
import { clip, fairCap, tokensOf } from '../tokens.ts'
import { factsText, type Setting } from './facts-text.ts'
import { type Ledger, startOf } from './ledger.ts'
import { firstPromptText, tokensOfWords, wordsText } from './words-text.ts'

export const LEDGER_TOKENS = 15_200
/** As much as the built-in compaction restores. */
export const SKILLS_TOKENS = 40_000

const WORDS_NOTE =
  'Rules and preferences here still hold, and the later override the earlier. Requests were dealt with at the time, ' +
  'unless the brief or what follows it shows one open. A past "push it" or "yes" covered that one time, and is no standing permission.'
const MOST_RETRACTED = 10

/** A fence outgrows the longest run of backticks inside it, so a text can come out at three times its measure. */
function within(budget: number, draw: (tokens: number) => string): string {
  const text = draw(budget)
  return tokensOf(text) > budget + 40 ? draw(budget / 3) : text
}

/** Pins are never cut. What was taken back is named, since the brief or the newest messages may still have it. */
function pinsText({ pins, retracted }: Ledger): string {
  const taken = retracted.slice(-MOST_RETRACTED).map(({ ref, text }) => `- ${startOf(text, 80, ref)}`)
  return paragraphs(
    section('### Pinned by the user: these hold until the user removes them', pins.map(fenced).join('\n')),
    section('### Retracted by the user: each no longer holds, wherever else it appears', taken.join('\n')),
  )
}

/**
 * The first prompt and the ledger, as sections that are within the budget together. Only pins can take them past it.
 * A message that the brief quotes is the last to go.
 */
export function ledgerText(
  ledger: Ledger,
  setting: Setting,
  budget: number,
  brief = '',
): { firstPrompt: string; ledger: string } {
  const pins = pinsText(ledger)
  const room = Math.max(budget - tokensOf(pins), budget / 2) - 2 * tokensOf(WORDS_NOTE)
  const first = within(Math.floor(room * 0.3), (tokens) => firstPromptText(ledger, tokens, brief))
  const left = room - tokensOf(first)
  // Facts and words each get half, and whatever the other does not need.
  const facts = factsText(ledger, setting, Math.max(left / 2, left - tokensOfWords(ledger.words)))
  const words = within(left - tokensOf(facts), (tokens) => wordsText(ledger, tokens, brief))
  return {
    firstPrompt: section('## First prompt (history: do not start it again)', first),
    ledger: paragraphs(
      '## Ledger (kept by code)',
      pins,
      section("### The user's words, oldest first", words && paragraphs(WORDS_NOTE, words)),
      facts,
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
