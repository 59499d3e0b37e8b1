import type { Handoff } from '../handoff/handoff.ts'

type BeforeAndAfter = Pick<Handoff, 'tokensBefore' | 'tokensAfter'>

/** `950`, `9.5k`, `231k`. */
export function shortCount(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens))
  return `${tokens < 10_000 ? Math.round(tokens / 100) / 10 : Math.round(tokens / 1000)}k`
}

const shortSize = ({ tokens, isEstimate }: BeforeAndAfter['tokensBefore']): string =>
  `${isEstimate ? '~' : ''}${shortCount(tokens)}`

/** `231k → ~18k`, where the tilde marks an estimate. */
export const shortSizes = ({ tokensBefore, tokensAfter }: BeforeAndAfter): string =>
  `${shortSize(tokensBefore)} → ${shortSize(tokensAfter)}`

/** `231k → ~18k tokens (estimated)`. */
export function sizesInWords(record: BeforeAndAfter): string {
  const hasEstimate = record.tokensBefore.isEstimate || record.tokensAfter.isEstimate
  return `${shortSizes(record)} tokens${hasEstimate ? ' (estimated)' : ''}`
}
