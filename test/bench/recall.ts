// The recall tool in the real client: its time and memory, and with recall-quality.ts how well it finds.
import { writeFileSync } from 'node:fs'
import { bash, call, say } from '../harness/replies.ts'
import { fillUp } from '../harness/stories.ts'
import { TranscriptWriter } from '../harness/transcripts.ts'
import { TRANSCRIPT } from './history.ts'
import { type Finding, median, ms, withDeveloper } from './measure.ts'
import { readFiles, recallQuality, sessionReading } from './recall-quality.ts'

/** The ranking was tuned on other packages than these. */
const PACKAGES = [['execa'], ['ink', 'commander'], ['@vitest', 'vite', 'fast-check']]

const QUERIES = [
  'zebra quartz harbour',
  'the harbour is closed to every zebra with quartz',
  'What did the test say about the quartz that the zebra left in the harbour, and why was it an error?',
]
const ROUNDS = 3
const NEEDLE = 'the harbour is closed to every zebra with quartz'

function measure(megabytes: number): Promise<{ time: number; slowest: number; memory: number }> {
  // Nearly all of it is text to search. A real transcript is mostly bookkeeping, and quicker.
  const writer = new TranscriptWriter()
  writer.call('Bash', { command: 'cat log' }, NEEDLE)
  const bytes = () => writer.lines.reduce((total, line) => total + line.length, 0)
  while (bytes() < megabytes * 1e6) readFiles(writer, ['execa'])
  while (bytes() > megabytes * 1e6) writer.lines.pop()
  const last = JSON.parse(writer.lines.at(-1) ?? '').uuid
  const older = writer.text.replaceAll('"timestamp":"2027', '"timestamp":"2020')

  return withDeveloper({}, async (dev) => {
    const peak = (file: string) => bash(`grep VmHWM /proc/$PPID/status > /tmp/${file}`)
    const searches = Array.from({ length: ROUNDS }, () => QUERIES).flat()
    dev.api.story(
      ...fillUp(),
      bash('sleep 1'),
      () => {
        // It goes in now, so that the client never loads it and the peak is recall's.
        const newer = dev.box.read(TRANSCRIPT).replace('"parentUuid":null', `"parentUuid":"${last}"`)
        writeFileSync(dev.box.path(TRANSCRIPT), older + newer)
        return peak('before')
      },
      ...searches.map((query) => call('mcp__carryover__recall', { query })),
      peak('after'),
      say('Done.'),
    )
    await dev.asks('Work.')
    const requests = dev.api.from('main').slice(-searches.length - 2, -1)
    if (dev.api.last.text.split('Call: Bash cat log').length <= searches.length) throw new Error('A search failed.')
    const times = requests.slice(1).map(({ receivedAt }, index) => receivedAt - (requests[index].answeredAt ?? 0))
    const [before, after] = ['before', 'after'].map((file) => Number(/\d+/.exec(dev.box.read(`/tmp/${file}`))))
    return { time: median(times), slowest: Math.max(...times), memory: (after - before) / 1000 }
  })
}

export async function recallFindings(): Promise<Finding[]> {
  const [usual, large] = [await measure(5), await measure(50)]
  const growth = large.time / usual.time
  return [
    ...(await recallQuality(PACKAGES.map(sessionReading))),
    { what: 'A search of 5 MB', measured: ms(usual.time), goal: 'under 300 ms', isMet: usual.time < 300 },
    {
      what: 'A search of 50 MB',
      measured: `${ms(large.time)}: ${growth.toFixed(1)} times; the slowest ${ms(large.slowest)}`,
      goal: "linear, and within a hook's 10 s",
      isMet: growth <= 11 && large.slowest < 10_000,
    },
    {
      what: "The client's peak memory, at 50 MB",
      measured: `${large.memory.toFixed(0)} MB more`,
      goal: 'under 150 MB',
      isMet: large.memory < 150,
    },
  ]
}
