// The tags around a handoff's message, by which a later handoff finds the ledger to continue.

/** The name of a project's private folder, and a handoff's id. Nothing else can be made to point at a file. */
const OPENING = /^<carryover-handoff state="([A-Za-z0-9-]+\/handoff-[\dTZ-]+)">\n/

const closingOf = (reference: string): string => `\n</carryover-handoff state="${reference}">`

export const envelop = (reference: string, body: string): string =>
  `<carryover-handoff state="${reference}">\n${body}${closingOf(reference)}`

/** The handoff that a text opens with, and what the user typed after it. */
export function openEnvelope(text: string): { reference: string; handoff: string; rest: string } | undefined {
  const reference = OPENING.exec(text)?.[1]
  if (!reference) return undefined
  const closing = closingOf(reference)
  const at = text.indexOf(closing)
  const end = at < 0 ? text.length : at + closing.length
  return { reference, handoff: text.slice(0, end), rest: text.slice(end).trim() }
}
