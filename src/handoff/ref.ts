// A ref names one item of a run, in a handoff's cut marks and in recall. It is made from the item alone, so the live
// conversation and its transcript give the same one.

/** A short, stable name for a text (FNV-1a). It tells texts apart and guards nothing. */
export function fingerprint(text: string): string {
  let hash = 0x811c9dc5
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193)
  return (hash >>> 0).toString(16).padStart(8, '0')
}

/** Of what the user typed, a whole reply's text, a brief, or any other message. Equal texts share one. */
export const refOfText = (text: string): string => fingerprint(text.trim())

/** Of a call, with its input and its output. */
export const refOfCall = (id: string): string => fingerprint(id)
