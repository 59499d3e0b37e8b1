import { expect, test } from 'vitest'
import { SUMMARY } from '../../harness/api.ts'
import {
  bash,
  call,
  FULL,
  fail,
  fillUp,
  handoffIn,
  inSandbox,
  newDeveloper,
  say,
  VERSIONS,
} from '../../harness/index.ts'

const WITH_LEDGER = new RegExp(`${SUMMARY}[\\s\\S]*Carryover adds[\\s\\S]*Port the parser\\.`)

inSandbox('falling back', () => {
  test.each([
    ['declines', say("I can't help with that."), "none of the template's sections"],
    [
      'is stopped by a refusal',
      say('## Goal\nPort it.\n\n## Next step\nRun the', { stop: 'refusal' }),
      'refused or cut off',
    ],
  ])("when the fork %s, the model writes the client's summary, and the user is told", async (_, reply, why) => {
    const dev = await newDeveloper()
    dev.api.usual.fork = reply
    dev.api.story(...fillUp())
    await dev.asks('Port the parser.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'summary', 'main'])
    expect(dev.log).toMatch(new RegExp(`Claude Code wrote its own summary.*${why}`))
    expect(dev.api.last.text).toMatch(WITH_LEDGER)
  })

  test("Haiku writes once the client's own request has failed too", async () => {
    const dev = await newDeveloper()
    dev.api.usual.fork = dev.api.usual.summary = fail(500)
    dev.api.story(...fillUp())
    await dev.asks('Port the parser.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'summary', 'haiku', 'main'])
    expect(dev.log).toContain('Haiku wrote the brief from a digest')
    expect(handoffIn(dev.api.last)).toContain('Written from a digest')
  })

  test('when every writer fails, the conversation is still whole and no file is left', async () => {
    const dev = await newDeveloper()
    dev.api.usual.fork = dev.api.usual.haiku = dev.api.usual.summary = fail(500)
    dev.api.story(bash('echo early-$((1))'), bash('true', { tokens: FULL }), say('Finished.'))
    expect((await dev.asks('Go.')).stdout).toBe('Finished.\n')
    expect(dev.api.last.text).toContain('early-1')
    expect(dev.api.from('haiku')).toHaveLength(1)
    expect(dev.box.list('~/.claude/carryover/projects')).toEqual([])
    expect(dev.box.read('~/.claude/carryover/status.txt')).toMatch(/^fallbacks=[1-9]/m)
  })

  test('after a resume there is nothing to fork, and Haiku gets a full digest with the previous brief', async () => {
    const dev = await newDeveloper()
    dev.box.write(
      'CLAUDE.md',
      '# Style\nUse tabs.\n\n## Compact Instructions\nKeep the row counts.\n\n## Other\nBe nice.',
    )
    dev.api.script('fork', say('## Goal\nThe first brief.'))
    const noisy = Array.from({ length: 25 }, (_, index) => bash(`seq ${index} 1500; echo end-$((${index}))`))
    dev.api.story(...fillUp(), ...noisy, say('Counted.'))
    await dev.asks('Count.')

    await dev.asks('/compact')

    const [digest] = dev.api.from('haiku')
    // The client adds an allowance for a model that cannot stop thinking.
    expect(digest.body).toMatchObject({ model: expect.stringContaining('haiku'), max_tokens: 4000 + 2048 })
    expect(digest.tokens).toBeGreaterThan(12_000)
    expect(digest.tokens).toBeLessThan(15_000)
    expect(digest.text).toMatch(
      /The first brief\.[\s\S]*seq 0 1500[\s\S]*end-24[\s\S]*Counted\.[\s\S]*Keep the row counts/,
    )
    expect(digest.text).not.toContain('Be nice')
    expect(dev.askers).not.toContain('summary')
  })

  test('writer: haiku never forks, and a reply of its that is cut off is no brief', async () => {
    const dev = await newDeveloper({ options: { writer: 'haiku' } })
    dev.api.script(
      'haiku',
      dev.api.usual.haiku,
      say('## Goal\nPort it.\n\n## Next step\nRun the', { stop: 'max_tokens' }),
    )
    dev.api.story(...fillUp(), ...fillUp())
    await dev.asks('Go.')
    expect(dev.askers).toEqual(['main', 'main', 'haiku', 'main', 'main', 'haiku', 'summary', 'main'])
  })

  test('where the request never reaches us, the ledger is added to the summary', async () => {
    const dev = await newDeveloper()
    dev.api.story(...fillUp())
    const steering = `on('session.compact', ($, e, next) => next({ ...e, instructions: 'Be brief.' }))`
    const ours = ['--plugin-dir', '/app/dist/plugin']
    await dev.box.claude([
      '-p',
      'Port the parser.',
      '--allowedTools',
      'Bash',
      ...ours,
      ...dev.box.addMod('later', steering),
    ])
    expect(dev.askers).toEqual(['main', 'main', 'summary', 'main'])
    expect(dev.api.last.text).toMatch(WITH_LEDGER)
    expect(dev.log).toContain('never reached Carryover')
  })

  test('where nothing can be saved, the ledger is added all the same', async () => {
    const dev = await newDeveloper()
    dev.box.write('~/.claude/carryover/projects', 'not a folder')
    dev.api.story(...fillUp())
    await dev.asks('Port the parser.')
    expect(dev.api.last.text).toMatch(WITH_LEDGER)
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

      expect(stdout.match(/Claude Code wrote its own summary.*?the API answered 500/g)).toHaveLength(1)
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
})
