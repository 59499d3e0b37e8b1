import type { EngineInterface, PromptSubmitInput } from 'claude-code'
import { type State, sendErrand } from '../state.ts'

/** What arrives while a fresh session is being started, and would go with the clear. */
export interface Held {
  typed: string[]
  /** Task notifications, and messages from other sessions and plugins. */
  news: string[]
}

export const isFromUser = ({ origin }: PromptSubmitInput): boolean =>
  ['composer', 'bridge', 'sdk'].includes(origin.kind)

/** Keeps the prompt, and gives the line that says so. */
export function holdPrompt(held: Held, e: PromptSubmitInput): string {
  held[isFromUser(e) ? 'typed' : 'news'].push(e.text)
  if (!isFromUser(e)) return 'A notification is kept for the new session.'
  return `Your message is kept for the new session.${e.attachments ? ' Attach its images again there.' : ''}`
}

/** Stops holding: the news goes to whichever conversation there is now, and what the user typed is returned. */
export async function releaseHeld($: EngineInterface, state: State): Promise<string[]> {
  const { held } = state
  for (const text of held?.news ?? []) {
    await $.session.append({ message: { type: 'user', content: [{ type: 'text', text }] } }).catch(() => {})
  }
  state.held = undefined
  return held?.typed ?? []
}

/** With no new session to take them, the held prompts go to the old one after all. */
export async function giveBackHeld($: EngineInterface, state: State): Promise<void> {
  const typed = await releaseHeld($, state)
  if (typed.length > 0) sendErrand(state, { kind: 'submit', text: typed.join('\n\n') })
}
