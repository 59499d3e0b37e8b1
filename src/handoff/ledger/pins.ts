// `/handoff-pin TEXT` and `/handoff-pin --remove REF`. The command's own rows are all the state that there is.
import { refOfText } from '../ref.ts'
import { figure } from '../tokens.ts'
import type { Ledger, Word } from './ledger.ts'

export const MOST_PINS = 30
/** Of all pins together. */
export const MOST_PIN_CHARACTERS = 4000

/** The ref to remove, or the rule. */
export const PIN = /^\/handoff-pin (?:--remove(?!\S)\s*(\S*)|([\s\S]+))/

type Said = Pick<Ledger, 'words' | 'pins' | 'retracted'>

export const refOf = ({ ref, text }: Word): string => ref ?? refOfText(text)

/** Why the text cannot be pinned, if it cannot. */
export function pinRefusal(pins: readonly string[], text: string): string | undefined {
  const all = [...new Set([...pins, text])]
  if (all.length <= MOST_PINS && all.join('').length <= MOST_PIN_CHARACTERS) return undefined
  return `A run holds at most ${MOST_PINS} pins, of ${figure(MOST_PIN_CHARACTERS)} characters in all. Shorten this one, or remove another.`
}

/**
 * What stands after the user has said more. A pin that is refused stays as an ordinary message, and what was taken back
 * holds again once the user says it again.
 */
export function pinsAfter(before: Said, said: readonly Word[]): Said {
  let [words, pins, retracted] = [[...before.words], before.pins, before.retracted]
  for (const word of said) {
    // An answer can be an option that the model wrote.
    const [isCommand, removed, pin] = (!word.about && PIN.exec(word.text)) || []
    if (isCommand && !pin) {
      const text = [...pins.map((text) => ({ text })), ...words].find((one) => refOf(one) === removed)?.text
      if (!removed || !text) continue
      pins = pins.filter((one) => refOfText(one) !== removed)
      words = words.filter((one) => refOf(one) !== removed)
      retracted = [...retracted, { ref: removed, text: [...text.slice(0, 200)].slice(0, 100).join('') }]
      continue
    }
    if (retracted.length > 0) retracted = retracted.filter(({ ref }) => ref !== refOfText(pin ?? word.text))
    if (pin && !pinRefusal(pins, pin)) pins = [...new Set([...pins, pin])]
    else words.push(word)
  }
  return { words, pins, retracted }
}
