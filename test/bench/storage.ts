// A run of 160 handoffs against one of 16. Ten times the run may take at most twelve times the bytes.
import { statSync } from 'node:fs'
import { abandon, saveHandoff } from '../../src/plugin/store/keep.ts'
import { readHandoff } from '../../src/store/handoffs.ts'
import { bash, say } from '../harness/replies.ts'
import { handoffOf, idDaysAgo, store, stretchOf, temporarySite } from '../harness/stored-handoffs.ts'
import { FULL } from '../harness/stories.ts'
import { type Finding, median, ms, withDeveloper } from './measure.ts'

const LENGTHS = [16, 160]

/** What the real client has left at each length, in the config folder and the project. Each handoff follows 3 KB of typing. */
function storedBytes(): Promise<number[]> {
  return withDeveloper({ options: { writeAhead: false } }, async (dev) => {
    const bytes: number[] = []
    for (let count = 1; count <= LENGTHS[1]; count++) {
      const { brief, ledger } = stretchOf(count)
      dev.api.script('fork', say(brief.text))
      dev.api.story(bash('true'), bash('true', { tokens: FULL }), say('Done.'))
      await dev.asks(ledger.words.map(({ text }) => text).join('\n'))
      if (!LENGTHS.includes(count)) continue
      const paths = ['~/.claude/carryover/projects', '.carryover'].flatMap((folder) =>
        dev.box.list(folder).map((name) => dev.box.path(`${folder}/${name}`)),
      )
      const made = paths.filter((path) => path.endsWith('.html')).length
      if (made !== count) throw new Error(`The run made ${made} handoffs, not ${count}.`)
      bytes.push(paths.reduce((sum, path) => sum + (statSync(path).isFile() ? statSync(path).size : 0), 0))
    }
    return bytes
  })
}

async function timed<Value>(times: number[], work: () => Promise<Value>): Promise<Value> {
  const start = performance.now()
  const value = await work()
  times.push(performance.now() - start)
  return value
}

/** The store's own code under Node, without the client: medians of the last five handoffs up to each length. */
async function work(): Promise<Finding[]> {
  const cleanups: (() => void)[] = []
  const site = temporarySite((cleanup) => cleanups.push(cleanup))
  const times = { 'save (on the pause)': [], 'save and publish': [], 'read in a new process': [] }
  const [saving, publishing, reading] = Object.values(times)
  let after = null
  for (let index = 0; index < LENGTHS[1]; index++) {
    const [id, fields] = [idDaysAgo(200 - index), stretchOf(index, after?.handoff.ledger, site.root)]
    const unused = await timed(saving, () =>
      saveHandoff(site.$, site, handoffOf(id, site.root, { ...fields, previous: after?.reference })),
    )
    await abandon(site.$, site, unused)
    after = await timed(publishing, () => store(site, id, { after, ...fields }))
    await timed(reading, () => readHandoff(site, after.reference))
  }
  for (const cleanup of cleanups) cleanup()
  return Object.entries(times).map(([what, all]) => {
    const [short, long] = LENGTHS.map((length) => median(all.slice(length - 5, length)))
    const measured = `${ms(short)} at 16, ${ms(long)} at 160`
    return { what, measured, goal: 'at most 12 times', isMet: long <= short * 12 }
  })
}

export async function storage(): Promise<Finding[]> {
  const [short, long] = await storedBytes()
  const measured = `${(short / 1e6).toFixed(2)} MB at 16, ${(long / 1e6).toFixed(2)} MB at 160: ${(long / short).toFixed(1)} times`
  return [{ what: 'stored bytes', measured, goal: 'at most 12 times', isMet: long <= short * 12 }, ...(await work())]
}
