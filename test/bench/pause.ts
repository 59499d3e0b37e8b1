import { replyOf } from '../../src/plugin/client/summary-request.ts'
import { BRIEF, SUMMARY } from '../harness/api.ts'
import { type Arrangement, SESSION } from '../harness/developer.ts'
import { call, say } from '../harness/replies.ts'
import { until } from '../harness/terminal.ts'
import { USUAL_STEPS, writeHistory } from './history.ts'
import { type Finding, median, ms, withDeveloper } from './measure.ts'

const WRITER_MS = 10_000
const ROUNDS = 3
const REPOSITORY =
  'git init -q && mkdir src && for n in $(seq 500); do echo $n > src/$n.ts; done && git add . && git -c user.name=a -c user.email=a@b commit -qm First && echo 1 >> src/1.ts'

/** The least that any mod can do by this route: it marks the request, and answers it with a fixed text. */
const LEAST_MOD = `
on('session.compact', ($, e, next) => next({ ...e, instructions: 'least-mark' }))
const value = ${JSON.stringify(replyOf(`<summary>${SUMMARY}</summary>`, '', '"stream":true'))}
on('http.fetch', ($, e, next) => (e.init.body.includes('least-mark') ? { value } : next(e)))`

/** From the API's reply that crosses the threshold to the main thread's next request. A Read or a Write runs in between. */
function pause(
  arrangement: Arrangement,
  steps: number,
  { hasDraft = false, writerMs = WRITER_MS, isWrite = false, mod = '' } = {},
): Promise<number> {
  return withDeveloper({ ...arrangement, settings: { autoCompactWindow: 258_000 } }, async (dev) => {
    const { api, box } = dev
    await box.sh(REPOSITORY)
    writeHistory(box, steps)
    api.windowOf = () => Number.POSITIVE_INFINITY
    api.usual.fork = say(BRIEF, { after: writerMs })
    api.usual.summary = say(`<summary>${SUMMARY}</summary>`, { after: writerMs })
    const read = (file: number, tokens: number) => call('Read', { file_path: `/project/src/${file}.ts` }, { tokens })
    const last = isWrite
      ? call('Write', { file_path: '/project/new.ts', content: '' }, { tokens: 230_000 })
      : read(3, 230_000)
    api.story(read(1, 50_000), read(2, 210_000), () => ({
      ...last,
      after: hasDraft ? until(() => dev.log.includes('Brief written')) : undefined,
    }))

    await dev.runs(['-p', 'Go on.', '--resume', SESSION, ...(mod ? box.addMod('least', mod) : [])])

    const [, , crossing, next] = api.from('main')
    const writers = dev.askers.filter((asker) => asker !== 'main').join()
    if (writers !== (mod ? '' : arrangement.hasPlugin === false ? 'summary' : 'fork'))
      throw new Error(`Expected one writer, got: ${writers}`)
    return next.receivedAt - (crossing.answeredAt ?? 0)
  })
}

export async function pauses(): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const [size, steps] of [
    ['small', 5],
    ['usual', USUAL_STEPS],
    ['ten times', USUAL_STEPS * 10],
  ] as const) {
    const times: number[][] = [[], [], [], [], [], []]
    for (let round = 0; round < ROUNDS; round++) {
      times[0].push(await pause({ hasPlugin: false }, steps))
      times[1].push(await pause({}, steps, { hasDraft: true }))
      times[2].push(await pause({ options: { writeAhead: false } }, steps))
      times[3].push(await pause({ hasPlugin: false }, steps, { writerMs: 0 }))
      times[4].push(await pause({}, steps, { hasDraft: true, writerMs: 500, isWrite: true }))
      times[5].push(await pause({ hasPlugin: false }, steps, { mod: LEAST_MOD }))
    }
    const [builtIn, ahead, late, floor, written, least] = times.map(median)
    findings.push(
      {
        what: `Pause, written ahead (${size})`,
        measured: `${ms(ahead)} against ${ms(builtIn)}: ${(builtIn / ahead).toFixed(0)} times shorter`,
        goal: '150 times',
        isMet: builtIn / ahead >= 150,
      },
      { what: '  The client alone, with a summary that takes no time', measured: ms(floor) },
      { what: '  A mod that answers with a fixed text', measured: ms(least) },
      { what: '  Written ahead, where the last step writes a file', measured: ms(written) },
      {
        what: `Pause, no draft (${size})`,
        measured: `${ms(late)}: ${((late / builtIn - 1) * 100).toFixed(1)}% longer`,
        goal: 'within 2%',
        isMet: late / builtIn <= 1.02,
      },
    )
  }
  return findings
}
