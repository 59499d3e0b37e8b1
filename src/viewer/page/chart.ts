import { thinned } from '../../handoff/conversation/sizes.ts'
import type { HandoffRecord } from '../../store/record.ts'
import { shortCount } from '../sizes.ts'

const WIDTH = 1000
const HEIGHT = 100
const MOST_POINTS = 200
/** The room after the last handoff, where the new size shows, as a share of one handoff's room. */
const AFTER = 0.2

/** The context's sizes from the previous handoff up to this one. */
function climbTo(record: HandoffRecord, previous: HandoffRecord | undefined, most: number): number[] {
  const sizes = thinned(record.growth, most)
  const [start, end] = [previous?.tokensAfter.tokens ?? record.growth[0], record.tokensBefore.tokens]
  return [start ?? end, ...sizes.filter((size) => size !== start && size !== end), end]
}

/** The context's size up to a handoff, with as much room for each handoff. The words are HTML, so they keep their size. */
export function chartOf(run: HandoffRecord[]): string {
  const { threshold = 0, tokensAfter } = run.at(-1) ?? {}
  if (!threshold) return ''
  const room = WIDTH / (run.length + AFTER)
  const climbs = run.map((record, index) => climbTo(record, run[index - 1], MOST_POINTS / run.length))
  const peak = Math.max(...climbs.flat())
  const after = tokensAfter?.tokens ?? 0
  const top = Math.max(peak, after, threshold, 1) * 1.06
  const y = (tokens: number): string => (HEIGHT * (1 - tokens / top)).toFixed(1)
  const x = (handoffs: number): string => (room * handoffs).toFixed(1)
  const points = [
    ...climbs.flatMap((sizes, index) => sizes.map((size, at) => `${x(index + at / (sizes.length - 1))},${y(size)}`)),
    `${x(run.length)},${y(after)} ${WIDTH},${y(after)}`,
  ].join(' ')
  const caption = `The context's size, at most ${shortCount(peak)} tokens. The dashed line is the threshold, ${shortCount(threshold)}; the upright one is this handoff.`
  return [
    `<figure><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-labelledby="caption">`,
    `<polygon points="0,${HEIGHT} ${points} ${WIDTH},${HEIGHT}"/><polyline points="${points}"/>`,
    `<path class="threshold" d="M0,${y(threshold)}H${WIDTH}"/>`,
    `<path class="here" d="M${x(run.length)},0V${HEIGHT}"/>`,
    `</svg><figcaption id="caption">${caption}</figcaption></figure>`,
  ].join('')
}
