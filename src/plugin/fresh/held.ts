import type { PromptSubmitInput } from 'claude-code'
import { type State, sendErrand } from '../state.ts'

export const isFromUser = ({ origin }: PromptSubmitInput): boolean =>
  ['composer', 'bridge', 'sdk'].includes(origin.kind)

/** Keeps a prompt that the clear would take with it, and gives the line that says so. */
export function holdPrompt(held: string[], { text, attachments }: PromptSubmitInput): string {
  held.push(text)
  return `Your message is kept for the new session.${attachments ? ' Attach its images again there.' : ''}`
}

/** With no new session to take them, the held prompts go to the old one after all. */
export function giveBackHeld(state: State): void {
  const text = state.held?.join('\n\n')
  state.held = undefined
  if (text) sendErrand(state, { kind: 'submit', text })
}
