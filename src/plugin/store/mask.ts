import type { EngineInterface } from 'claude-code'
import { maskProse, piecesOf } from '../../handoff/masking.ts'

/** The text with its credentials masked. It rejects rather than let any through unmasked. */
export async function mask($: EngineInterface, text: string): Promise<string> {
  const pieces = await Promise.all(piecesOf(text).map((piece) => $.session.redact(piece)))
  return maskProse(pieces.join(''))
}
