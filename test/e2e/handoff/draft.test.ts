import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import {
  bash,
  call,
  type Developer,
  FULL,
  fail,
  gate,
  handoffIn,
  inSandbox,
  newDeveloper,
  say,
  until,
} from '../../harness/index.ts'

const NEAR = 210_000
const briefOf = (goal: string) => say(`## Goal\n${goal}`)

/** A reply that is held until this many drafts have ended. */
const afterDrafts = (dev: Developer, count: number, reply: object) => () => ({
  ...reply,
  after: until(() => dev.log.match(/Brief written|No brief from/g)?.length === count),
})

inSandbox('a brief written ahead', () => {
  test("is used, and what came between it and the client's tail is told with its outcomes", async () => {
    const dev = await newDeveloper()
    const forked = gate()
    dev.api.script('fork', () => void forked.open() ?? say(BRIEF))
    dev.api.story(
      bash('echo before-$((1))'),
      bash('echo unseen-$((3))'),
      bash('true', { tokens: 206_000 }),
      bash('echo after-$((2)); false', { tokens: 215_000, after: forked.opened }),
      bash('echo last-$((4))', { tokens: FULL }),
    )

    await dev.asks('Go.')

    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork'])
    expect(dev.api.from('fork')[0].text).toContain('before-1')
    expect(dev.api.from('fork')[0].text + handoffIn(dev.api.last)).toContain('unseen-3')
    expect(handoffIn(dev.api.last)).toMatch(/The brief stops here\.[\s\S]*Its error[\s\S]*after-2/)
    expect(dev.api.last.text.match(/last-4/g)).toHaveLength(1)
    expect(dev.api.last.text).not.toContain('before-1')
  })

  test.each([
    ['reads', call('Read', { file_path: '/project/early.ts' }, { tokens: FULL }), /early\.ts \(uncommitted\)/],
    [
      'commits',
      bash('git add . && git -c user.name=a -c user.email=a@b commit -qm Port', { tokens: FULL }),
      /early\.ts \(committed\)/,
    ],
  ])('comes with the facts as they stand after a last step that %s', async (_, last, state) => {
    const dev = await newDeveloper()
    await dev.box.sh('git init -q')
    const write = call('Write', { file_path: '/project/early.ts', content: 'A line' }, { tokens: NEAR + 1 })
    // A model takes time to reply, in which the facts are gathered. The result must be right however far that got.
    dev.api.story(bash('true'), bash('true', { tokens: NEAR }), afterDrafts(dev, 1, write), { ...last, after: 200 })
    await dev.asks('Go.')
    expect(dev.log).toContain('writer draft, from 230')
    expect(handoffIn(dev.api.last)).toMatch(state)
  })

  test('is not written with writeAhead off, nor by a one-shot run that ends near the threshold', async () => {
    const [off, short] = [await newDeveloper({ options: { writeAhead: false } }), await newDeveloper()]
    off.api.story(
      bash('true'),
      bash('true', { tokens: NEAR }),
      bash('true', { tokens: NEAR + 1 }),
      bash('true', { tokens: FULL }),
    )
    short.api.story(bash('true'), say('Finished.', { tokens: NEAR }))
    await Promise.all([off.asks('Go.'), short.asks('Go.')])
    expect(off.askers).toEqual(['main', 'main', 'main', 'main', 'fork', 'main'])
    expect(short.askers).toEqual(['main', 'main'])
  })

  test('outlasts an exit, serves after the resume, and is then deleted', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', briefOf('The saved draft.'))
    dev.api.story(bash('true'), bash('true', { tokens: NEAR }), afterDrafts(dev, 1, say('Paused.', { tokens: FULL })))
    await dev.asks('Go.')
    await dev.asks('And on.')
    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork'])
    expect(handoffIn(dev.api.last)).toContain('The saved draft.')
    expect(dev.box.list('~/.claude/carryover').filter((name) => name.includes('draft.'))).toEqual([])
  })

  test('is written again after each prompt, three times at most, and the newest is used', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', briefOf('First.'), briefOf('Second.'), briefOf('Third.'))
    const turn = (count: number) => [
      bash('true', { tokens: NEAR }),
      afterDrafts(dev, count, say('Done.', { tokens: NEAR })),
    ]
    dev.api.story(bash('true'), ...[1, 2, 3, 3].flatMap(turn), bash('true', { tokens: FULL }))
    await dev.converses(['a', 'b', 'c', 'Use tabs.', 'e'])
    expect(dev.api.from('fork')).toHaveLength(3)
    expect(handoffIn(dev.api.last)).toMatch(/Third\.[\s\S]*Since the brief[\s\S]*Use tabs\./)
  })

  test('serves /compact while it is current, and outlasts a compaction that a hook blocks', async () => {
    const hooks = { PreCompact: [{ hooks: [{ type: 'command', command: '[ -e once ] || { touch once; exit 2; }' }] }] }
    const dev = await newDeveloper({ settings: { hooks } })
    dev.api.story(bash('true'), bash('true', { tokens: NEAR }), afterDrafts(dev, 1, say('Done.', { tokens: NEAR })))
    await dev.converses(['Go.', '/compact', '/compact', 'On.'])
    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork'])
    expect(dev.log).toMatch(/Compaction[\s\S]*Compaction[\s\S]*writer draft/)
    expect(dev.files()).toHaveLength(1)
  })

  test('that failed is followed by a fork at the threshold', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', fail(500))
    dev.api.story(bash('true'), bash('true', { tokens: NEAR }), afterDrafts(dev, 1, bash('true', { tokens: FULL })))
    await dev.asks('Go.')
    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork', 'fork'])
    expect(dev.log).toContain('writer fork')
  })

  test('that is slower than a hook may be is awaited, not doubled', async () => {
    const dev = await newDeveloper()
    const forked = gate()
    // The client gives a hook 10 s of its own.
    dev.api.script('fork', () => void forked.open() ?? say(BRIEF, { after: 12_000 }))
    dev.api.story(bash('true'), bash('true', { tokens: NEAR }), bash('true', { tokens: FULL, after: forked.opened }))
    await dev.asks('Go.')
    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork'])
    expect(dev.log).toContain('writer draft')
  })

  test('is written anew when a change of model raises the threshold far beyond it', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', briefOf('The early draft.'))
    dev.api.story(
      bash('true'),
      bash('true', { tokens: 86_000 }),
      afterDrafts(dev, 1, say('One.', { tokens: 87_000 })),
      bash('true', { tokens: FULL }),
    )
    await dev.converses(['Go.', '/model opus', 'Go on.'], '--model', 'haiku')
    expect(dev.api.from('fork')).toHaveLength(2)
    expect(handoffIn(dev.api.last)).toContain('scripted goal')
  })

  test('is not used after a clear, which starts a new ledger', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', briefOf('The old conversation.'))
    dev.api.story(
      bash('true'),
      bash('true', { tokens: NEAR }),
      afterDrafts(dev, 1, say('One.')),
      bash('true'),
      bash('true', { tokens: FULL }),
    )
    await dev.converses(['Old task.', '/clear', 'New task.'])
    expect(handoffIn(dev.api.last)).toContain('New task.')
    expect(dev.api.last.text).not.toMatch(/old conversation|Old task/)
  })
})
