// `/handoff-pin`. It stores nothing: the ledger reads its answers in the conversation.
import type { CommandRunResult, EngineInterface } from 'claude-code'
import { PINNED, TAKEN_BACK } from '../../handoff/conversation/user-text.ts'
import type { Word } from '../../handoff/ledger/ledger.ts'
import { pinRefusal, refOf } from '../../handoff/ledger/pins.ts'
import { oneLine } from '../../shared/printable.ts'
import { ProblemError } from '../../shared/problem.ts'
import { titleOf } from '../../store/record.ts'
import { conversationNow } from '../client/conversation.ts'
import { gather } from '../facts/gather.ts'
import type { State } from '../state.ts'
import { pick } from '../ui/pane.ts'

const MOST_MESSAGES = 100

export async function pin($: EngineInterface, state: State, args: string): Promise<CommandRunResult> {
  const { pins, words, firstPrompt = '', firstPromptRef } = (await gather($, state, conversationNow($))).ledger
  const said: Word[] = [{ text: firstPrompt, ref: firstPromptRef }, ...words].filter(({ text }) => text).reverse()
  const all = [...pins.map((text) => ({ text })), ...said].map((word, index) => ({
    value: refOf(word),
    label: `${index < pins.length ? 'Pinned' : 'Said'}: ${oneLine(titleOf(word.text))}`,
  }))

  let ref = /^--remove\b\s*(\S*)/.exec(args)?.[1]
  if (args && ref === undefined) {
    const refusal = pinRefusal(pins, args)
    if (refusal) throw new ProblemError('Not pinned.', refusal)
    return { text: PINNED + args }
  }
  if (!args) {
    const options = all
      .slice(0, pins.length + MOST_MESSAGES)
      .filter((one, index) => all.findIndex(({ value }) => value === one.value) === index)
    if (options.length === 0) throw new ProblemError('Nothing is pinned.', 'Run /handoff-pin TEXT.')
    const list = options.map(({ value, label }) => `\n${value}  ${label}`).join('')
    if (!state.isInteractive)
      return { text: `To take one back: /handoff-pin --remove REF${list}`, isTextDisplayOnly: true }
    ref = await pick($, 'Take which one back? Esc keeps them all.', options)
    if (!ref) return {}
  }
  const found = all.find(({ value }) => value === ref)
  if (found) return { text: `${TAKEN_BACK}${ref}. This no longer holds. ${found.label}` }
  throw new ProblemError('No pin or message has that ref.', 'Run /handoff-pin alone for the list.')
}
