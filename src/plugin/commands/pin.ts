// `/handoff-pin`. It stores nothing: the ledger reads its answers in the conversation.
import type { CommandRunResult, EngineInterface } from 'claude-code'
import { PINNED, TAKEN_BACK } from '../../handoff/conversation/user-text.ts'
import { PIN, pinRefusal, refOf } from '../../handoff/ledger/pins.ts'
import { oneLine } from '../../shared/text.ts'
import { titleOf } from '../../store/record.ts'
import { conversationNow } from '../client/conversation.ts'
import { gather } from '../facts/gather.ts'
import type { State } from '../state.ts'
import { showPane } from '../ui/pane.ts'

const MOST_LISTED = 200

export async function pin($: EngineInterface, state: State, args: string): Promise<CommandRunResult> {
  const { pins, words, firstPrompt = '', firstPromptRef } = (await gather($, state, conversationNow($))).ledger
  let ref = PIN.exec(`/handoff-pin ${args}`)?.[1]
  if (args && ref === undefined) {
    const refusal = pinRefusal(pins, args)
    if (refusal) throw new Error(`Not pinned. ${refusal}`)
    return { text: PINNED + args }
  }

  const all = [...pins.map((text) => ({ text })), ...words.toReversed(), { text: firstPrompt, ref: firstPromptRef }]
  const labels = new Map<string | undefined, string>()
  for (const word of all)
    if (word.text)
      labels.set(refOf(word), `${pins.includes(word.text) ? 'Pinned' : 'Said'}: ${oneLine(titleOf(word.text))}`)
  if (!args) {
    const options = [...labels].slice(0, MOST_LISTED).map(([value = '', label]) => ({ value, label }))
    if (!options[0]) throw new Error('Nothing is pinned. Run /handoff-pin TEXT.')
    const text = `To take one back: /handoff-pin --remove REF${options.map((one) => `\n${one.value}  ${one.label}`).join('')}`
    if (!state.isInteractive) return { text, isTextDisplayOnly: true }
    ref = await showPane($, 'Take which one back?', options)
    if (!ref) return {}
  }
  if (labels.has(ref)) return { text: `${TAKEN_BACK}${ref}. This no longer holds. ${labels.get(ref)}` }
  throw new Error('No such ref. /handoff-pin lists them.')
}
