import type { EngineInterface } from 'claude-code'
import { maskMissed, piecesOf } from '../../handoff/masking.ts'

/** The text with its credentials masked. It rejects rather than let any through unmasked. */
export async function mask($: EngineInterface, text: string): Promise<string> {
  const pieces = await Promise.all(piecesOf(maskMissed(text)).map((piece) => $.session.redact(piece)))
  return pieces.join('')
}
