import type { EngineInterface, PromptSubmitInput } from 'claude-code'
import { type State, sendErrand } from '../state.ts'

/** What arrives while a fresh session is being started, and would go with the clear. */
export interface Held {
  typed: string[]
  /** Skills and prompt commands, which must be run and not only told. */
  commands: { command: string; args: string }[]
  /** Task notifications, and messages from other sessions and plugins. */
  news: string[]
}

export const isFromUser = ({ origin }: PromptSubmitInput): boolean =>
  ['composer', 'bridge', 'sdk'].includes(origin.kind)

/** The signal aborts when the user leaves the conversation themselves, and so wants no handoff of it. */
export function startHolding(state: State, held: Held = { typed: [], commands: [], news: [] }): AbortSignal {
  state.held = held
  state.leaving = new AbortController()
  return state.leaving.signal
}

/** Keeps the prompt, and gives the line that says so. */
export function holdPrompt(held: Held, e: PromptSubmitInput): string {
  if (!isFromUser(e)) {
    held.news.push(e.text)
    return 'A notification is kept for the new session.'
  }
  if (e.command) held.commands.push({ command: e.command.name, args: e.command.args })
  else held.typed.push(e.text)
  return `Your message is kept for the new session.${e.attachments ? ' Attach its images again there.' : ''}`
}

/** Stops holding. The news goes to whichever conversation there is now; the rest is returned. */
export async function releaseHeld($: EngineInterface, state: State): Promise<Omit<Held, 'news'>> {
  const { held } = state
  for (const text of held?.news ?? []) {
    await $.session.append({ message: { type: 'user', content: [{ type: 'text', text }] } }).catch(() => {})
  }
  state.held = undefined
  return held ?? { typed: [], commands: [] }
}

export function runHeld(state: State, commands: Held['commands']): void {
  for (const command of commands) sendErrand(state, { kind: 'command', ...command })
}

/** With no new session to take them, the held prompts go to the present one after all. */
export async function giveBackHeld($: EngineInterface, state: State): Promise<void> {
  const { typed, commands } = await releaseHeld($, state)
  if (typed.length > 0) sendErrand(state, { kind: 'submit', text: typed.join('\n\n') })
  runHeld(state, commands)
}
