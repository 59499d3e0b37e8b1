import { expect, test } from 'vitest'
import { SUMMARY } from '../../harness/api.ts'
import {
  bash,
  call,
  FULL,
  fail,
  fillUp,
  handoffIn,
  hang,
  inSandbox,
  newDeveloper,
  say,
  sectionOf,
  together,
  VERSIONS,
} from '../../harness/index.ts'

inSandbox('falling back', () => {
  test.each([
    ['fails', fail(500), 'the API answered 500'],
    ['writes none of the sections', say('Sure, I will go on with the task.'), "none of the template's sections"],
  ])('when the fork %s, Haiku writes from a digest and the user is told', async (_, reply, why) => {
    const dev = await newDeveloper({ options: { writeAhead: false } })
    dev.api.usual.fork = reply
    dev.api.story(...fillUp())
    await dev.asks('Port the parser.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'haiku', 'main'])
    expect(dev.log).toMatch(new RegExp(`Haiku wrote the brief from a digest.*${why}`))
    expect(handoffIn(dev.api.last)).toContain('Written from a digest')
  })

  test('a draft that failed is followed by a fork at the trigger', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', fail(500))
    dev.api.story(
      bash('true'),
      bash('sleep 0.3', { tokens: 210_000 }),
      bash('true', { tokens: 215_000 }),
      bash('true', { tokens: FULL }),
    )
    await dev.asks('Go.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'main', 'fork', 'main'])
  })

  test('after a resume there is nothing to fork, and the digest keeps the previous brief within its limits', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', say('## Goal\nThe first brief.'))
    const noisy = Array.from({ length: 40 }, (_, index) => bash(`seq ${index} 3000`))
    dev.api.story(...fillUp(), ...noisy, say('Counted.'))
    await dev.asks('Count.')

    await dev.asks('/compact')

    const [digest] = dev.api.from('haiku')
    // The client adds an allowance for a model that cannot stop thinking.
    expect(digest.body).toMatchObject({ model: expect.stringContaining('haiku'), max_tokens: 4000 + 2048 })
    expect(digest.tokens).toBeLessThan(15_000)
    expect(digest.text).toMatch(/The first brief\.[\s\S]*RAN Bash seq 0 3000[\s\S]*Counted\./)
    expect(dev.askers).not.toContain('summary')
  })

  test('writer: haiku never forks', async () => {
    const dev = await newDeveloper({ options: { writer: 'haiku' } })
    dev.api.story(...fillUp())
    await dev.asks('Go.')
    expect(dev.askers).toEqual(['main', 'main', 'haiku', 'main'])
  })

  test("where the user's words cannot fit the digest, the built-in compaction runs", async () => {
    const dev = await newDeveloper({ options: { writer: 'haiku' } })
    const prompts = Array.from({ length: 70 }, (_, index) => `Rule ${index}: ${'mind the details. '.repeat(60)}`)
    await dev.converses([...prompts, '/compact'])
    expect(dev.askers.slice(70)).toEqual(['summary'])
    expect(dev.log).toContain('do not fit its digest')
  })

  test.each(VERSIONS)(
    'with no brief the built-in summary gets the ledger, which goes on accumulating, on %s',
    async (client) => {
      const dev = await newDeveloper({ client })
      dev.api.usual.fork = dev.api.usual.haiku = fail(500)
      dev.api.story(
        bash('echo early-$((1))'),
        call('Write', { file_path: '/project/kept.ts', content: '' }),
        bash('echo late-$((2))', { tokens: FULL }),
      )

      const { stdout } = await dev.asks('Never touch the schema.', '--output-format', 'stream-json', '--verbose')

      expect(stdout.match(/No handoff, so the built-in compaction runs: the fork wrote no brief/g)).toHaveLength(1)
      expect(dev.api.last.text).toMatch(
        new RegExp(`${SUMMARY}[\\s\\S]*Never touch the schema\\.[\\s\\S]*kept\\.ts[\\s\\S]*late-2`),
      )
      await dev.asks('Use tabs.')
      expect(dev.api.last.text).toContain(SUMMARY)
      expect(dev.api.last.text).not.toContain('early-1')

      dev.api.usual.haiku = say('## Goal\nBack again.')
      await dev.asks('/compact')
      await dev.asks('Go on.')
      expect(dev.api.from('haiku').at(-1)?.text).toContain(SUMMARY)
      expect(handoffIn(dev.api.last)).toMatch(
        /Never touch the schema\.[\s\S]*Back again\.[\s\S]*Use tabs\.[\s\S]*kept\.ts/,
      )
      expect(dev.api.refusals).toEqual([])
    },
  )

  test('a last reply that cannot be cut enough gets the built-in compaction', async () => {
    const dev = await newDeveloper({ env: { AUTO_HANDOFF_TOKENS: '60000' } })
    dev.box.write('a.txt', 'text '.repeat(200))
    const calls = Array.from({ length: 400 }, (_, index) =>
      call('Read', { file_path: `/project/${'missing/'.repeat(40)}${index}` }),
    )
    dev.api.story(bash('true'), together(calls, { tokens: 70_000 }))
    await dev.asks('Go.')
    expect(dev.log).toContain('the built-in compaction runs: the newest messages cannot be cut to fit')
    expect(sectionOf(handoffIn(dev.api.last), 'First prompt')).toContain('Go.')
    expect(dev.askers).toContain('summary')
  })

  test('writers that hang are given up after their limits, and the built-in compaction runs', {
    timeout: 200_000,
  }, async () => {
    const dev = await newDeveloper()
    dev.api.usual.fork = dev.api.usual.haiku = hang()
    dev.api.story(...fillUp(), say('Finished.'))
    const { stdout } = await dev.asks('Go.')
    expect(stdout).toBe('Finished.\n')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'haiku', 'summary', 'main'])
    expect(dev.log).toMatch(/no answer in 90 s.*no answer in 60 s/)
  })
})
