import { type Arrangement, SESSION } from '../harness/developer.ts'
import { call } from '../harness/replies.ts'
import { writeHistory } from './history.ts'
import { type Finding, median, ms, withDeveloper } from './measure.ts'

/** For each step, the time from the API's reply to the client's next request. */
function gaps(arrangement: Arrangement, steps: number, history: number, mod?: string): Promise<number[]> {
  return withDeveloper(arrangement, async (dev) => {
    dev.box.write('file.txt', 'a line\n'.repeat(steps + 1))
    dev.api.story(
      ...Array.from({ length: steps }, (_, step) =>
        call('Read', { file_path: '/project/file.txt', offset: step + 1, limit: 1 }, { tokens: 50_000 }),
      ),
    )
    dev.api.windowOf = () => Number.POSITIVE_INFINITY
    if (history > 0) writeHistory(dev.box, history)
    await dev.runs([
      '-p',
      'Read.',
      history > 0 ? '--resume' : '--session-id',
      SESSION,
      ...(mod ? dev.box.addMod('least', mod) : []),
    ])
    const requests = dev.api.from('main')
    if (requests.length !== steps + 1) throw new Error(`Expected ${steps + 1} requests, got ${requests.length}.`)
    return requests.slice(1).map(({ receivedAt }, index) => receivedAt - (requests[index].answeredAt ?? 0))
  })
}

export async function stepOverhead(): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const [steps, rounds, history] of [
    [200, 7, 0],
    // At 2.2 characters a token, these steps are 200,000 tokens.
    [100, 7, 135],
    [2000, 3, 0],
  ]) {
    const [alone, ours, least]: number[][][] = [[], [], []]
    for (let round = 0; round < rounds; round++) {
      alone.push(await gaps({ hasPlugin: false }, steps, history))
      ours.push(await gaps({}, steps, history))
      least.push(await gaps({ hasPlugin: false }, steps, history, `on('http.fetch', ($, e, next) => next(e))`))
    }
    const usual = (runs: number[][], from = 0, to = steps) => median(runs.flatMap((run) => run.slice(from, to)))
    const more = (from?: number, to?: number) => usual(ours, from, to) - usual(alone, from, to)
    findings.push(
      {
        what: `A step of a ${steps}-step run${history > 0 ? ', at 200,000 tokens' : ''}`,
        measured: `${ms(more())} more than ${ms(usual(alone))} (first quarter ${ms(more(0, steps / 4))}, last ${ms(more(steps * 0.75))})`,
        goal: 'under 3 ms, flat',
        isMet: more() < 3 && more(steps * 0.75) < 3,
      },
      { what: '  A mod that only passes each request on', measured: `${ms(usual(least) - usual(alone))} more` },
    )
  }
  return findings
}
