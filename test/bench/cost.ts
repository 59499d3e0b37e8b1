import { figure } from '../../src/handoff/tokens.ts'
import { type Arrangement, SESSION } from '../harness/developer.ts'
import { bash, say } from '../harness/replies.ts'
import { textOf } from '../harness/requests.ts'
import { writeHistory } from './history.ts'
import { type Finding, withDeveloper } from './measure.ts'

const STEPS = 220
const settings = { autoCompactWindow: 258_000 }

/** The one request that a writer makes for a conversation of about the usual size. */
function requestOf(what: string, arrangement: Arrangement): Promise<Finding> {
  return withDeveloper({ ...arrangement, settings }, async (dev) => {
    writeHistory(dev.box, STEPS)
    dev.api.story(bash('true', { tokens: 50_000 }), bash('true', { tokens: 230_000 }))
    await dev.runs(['-p', 'Go on.', '--resume', SESSION])
    const [{ tokens, body, asker }] = dev.api.requests.filter(({ asker }) => asker !== 'main' && asker !== 'chore')
    const instruction = textOf(body.messages.findLast(({ role }) => role === 'user')?.content)
    const uncached = asker === 'haiku' ? tokens : instruction.length / 4
    const words = /Stay under (\d+) words/.exec(instruction)?.[1]
    const asked = `${words ? `${words} words` : 'no length'}, max_tokens ${figure(body.max_tokens)}`
    return { what, measured: `sends ${figure(tokens)} tokens, ${figure(uncached)} of them new; asks for ${asked}` }
  })
}

/** Conversations that end at evenly spread sizes. One that ends between the draft and the threshold wastes it. */
function unusedDrafts(): Promise<Finding> {
  return withDeveloper({}, async (dev) => {
    const ends = Array.from({ length: 40 }, (_, index) => 25_000 + index * 11_000)
    for (const end of ends) {
      const growth = Array.from(
        { length: Math.floor((end - 15_000) / 10_000) },
        (_, step) => 20_000 + ((step * 10_000) % 220_000),
      )
      dev.api.story(
        ...growth.map((tokens) => bash(tokens > 200_000 ? 'sleep 0.2' : 'true', { tokens })),
        say('Finished.'),
      )
      await dev.runs(['-p', 'Work.'])
    }
    const [drafts, handoffs] = [dev.api.from('fork').length, dev.files().length]
    return {
      what: 'Drafts unused',
      measured: `${drafts - handoffs} of ${drafts}, in ${ends.length} conversations of 25,000 to ${figure(ends.at(-1) ?? 0)} tokens`,
    }
  })
}

export async function costs(): Promise<Finding[]> {
  return [
    await requestOf('Built-in summary', { hasPlugin: false }),
    await requestOf('Brief by a fork', {}),
    await requestOf('Brief by Haiku', { options: { writer: 'haiku' } }),
    await unusedDrafts(),
  ]
}
