import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import {
  bash,
  call,
  FULL,
  fillUp,
  handoffIn,
  inSandbox,
  newDeveloper,
  newMachine,
  PLUGIN_DIR,
  say,
  sectionOf,
  together,
  VERSIONS,
} from '../../harness/index.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const withImage = (text: string) => [
  { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } },
  { type: 'text', text },
]

inSandbox('the handoff in place', () => {
  test.each(VERSIONS)('the plugin passes strict validation on %s', async (client) => {
    const box = await newMachine({ client })
    const { code, stdout } = await box.claude(['plugin', 'validate', '--strict', PLUGIN_DIR])
    expect(stdout).toContain('session.compact')
    expect(code).toBe(0)
  })

  test.each(VERSIONS)('a long task is handed off, finishes, and resumes small on %s', async (client) => {
    const dev = await newDeveloper({ client })
    dev.api.story(
      bash('echo early-$((1+1))'),
      bash('true'),
      bash('echo once >> count; echo late-$((2+2))', { tokens: FULL }),
      say('Finished.'),
    )

    const { stdout } = await dev.asks('Port the parser.')

    expect(stdout).toBe('Finished.\n')
    expect(dev.askers).toEqual(['main', 'main', 'main', 'fork', 'main'])
    expect(dev.box.read('count')).toBe('once\n')
    const handoff = handoffIn(dev.api.last)
    expect(sectionOf(handoff, 'First prompt (history')).toContain('Port the parser.')
    expect(handoff).toContain('The scripted next step.')
    expect(handoff).toContain(`/project/${dev.files()[0]}`)
    expect(handoff).toContain('- RAN Bash echo once')
    expect(handoff).not.toMatch(/late-4|DONE/)
    expect(dev.api.last.text).toContain('late-4')
    expect(dev.api.last.text).not.toContain('early-2')

    await dev.asks('And now the lexer.')

    expect(handoffIn(dev.api.last)).toBe(handoff)
    expect(dev.api.last.text).not.toContain('early-2')
    expect(dev.api.refusals).toEqual([])
  })

  test('the tail starts at the first block of the last reply, and has each of its calls', async () => {
    const dev = await newDeveloper()
    const parallel = [say('Checking both.'), bash('echo one-$((1))'), bash('sleep 0.2; echo two-$((2))')]
    dev.api.story(bash('true'), together(parallel, { tokens: FULL }))

    await dev.asks('Check.')

    const [, reply, results] = dev.api.last.body.messages.filter(({ role }) => role !== 'system')
    expect(reply.content).toMatchObject([{ text: 'Checking both.' }, { name: 'Bash' }, { name: 'Bash' }])
    expect(results.content).toMatchObject([{ content: 'one-1' }, { content: 'two-2' }])
  })

  test('a brief written ahead is used, and what came after it is carried and overrides it', async () => {
    const dev = await newDeveloper()
    dev.api.story(
      bash('echo before-$((1))'),
      bash('echo unseen-$((3))'),
      bash('sleep 0.5', { tokens: 206_000, lingers: 200 }),
      bash('echo after-$((2))', { tokens: 215_000 }),
      bash('true', { tokens: FULL }),
    )

    await dev.asks('Go.')

    expect(dev.askers).toEqual(['main', 'main', 'main', 'fork', 'main', 'main', 'main'])
    expect(dev.api.from('fork')[0].text).toContain('before-1')
    expect(dev.api.last.text).toMatch(
      /The brief stops here\. What follows is newer and overrides it\.[\s\S]*unseen-3[\s\S]*after-2/,
    )
    expect(dev.api.last.text).not.toContain('before-1')
  })

  test('with writeAhead off the fork runs only at the trigger', async () => {
    const dev = await newDeveloper({ options: { writeAhead: false } })
    dev.api.story(bash('true'), bash('sleep 0.3', { tokens: 210_000 }), bash('true', { tokens: FULL }))
    await dev.asks('Go.')
    expect(dev.askers).toEqual(['main', 'main', 'main', 'fork', 'main'])
  })

  test('a one-shot run that ends near the threshold pays for no draft', async () => {
    const dev = await newDeveloper()
    dev.api.story(bash('true'), say('Finished.', { tokens: 215_000 }))
    await dev.asks('Go.')
    expect(dev.askers).toEqual(['main', 'main'])
  })

  test('when the turn has ended there is no tail, but the question and its answer survive', async () => {
    const dev = await newDeveloper()
    dev.api.story(bash('true'), say('Shall I drop the old table?', { tokens: FULL }))

    await dev.converses(['Migrate.', 'Only after a backup.'])

    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
    expect(dev.api.last.body.messages.filter(({ role }) => role !== 'system')).toHaveLength(1)
    expect(handoffIn(dev.api.last)).toMatch(
      /Shall I drop the old table\?[\s\S]*Only after a backup\.[\s\S]*not been answered yet/,
    )
  })

  test('an open question survives two manual compactions in a row', async () => {
    const dev = await newDeveloper()
    dev.api.story(say('Tabs or spaces?'))
    await dev.converses(['Format it.', '/compact', '/compact', 'Tabs.'])
    expect(dev.files()).toHaveLength(2)
    expect(dev.askers).not.toContain('summary')
    expect(dev.api.last.text.match(/<carryover-handoff/g)).toHaveLength(1)
    expect(sectionOf(handoffIn(dev.api.last), 'Since the brief')).toContain('Tabs or spaces?')
  })

  test.each(VERSIONS)(
    "the first prompt loses its images, and an unanswered one's are kept or marked on %s",
    async (client) => {
      const dev = await newDeveloper({ client })
      dev.api.story(bash('true'), say('Built.', { tokens: FULL }))

      await dev.converses([withImage('Build this mockup.'), withImage('This part is wrong.')])

      const images = JSON.stringify(dev.api.last.body.messages).match(/"type":"image"/g) ?? []
      expect(sectionOf(handoffIn(dev.api.last), 'First prompt')).toContain('Build this mockup.')
      expect(dev.api.last.text).toContain('This part is wrong.')
      expect(images).toHaveLength(client === '2.1.337' ? 0 : 1)
      expect(dev.api.last.text.includes('images or documents were cut')).toBe(client === '2.1.337')
      await dev.asks('Go on.')
      expect(dev.api.last.text).toContain('<carryover-handoff')
      expect(dev.api.last.text).not.toContain('Bash {')
    },
  )

  test.each([
    ['a large window', 'opus', 1_000_000],
    ['a window that the burst overflows', 'claude-haiku-4-5', 200_000],
  ])('a burst of parallel reads that adds 350,000 tokens ends in a handoff, with %s', async (_, model, window) => {
    const dev = await newDeveloper()
    dev.api.windowOf = () => window
    const files = Array.from({ length: 30 }, (_, index) => `/project/part-${index}.txt`)
    for (const file of files) dev.box.write(file, `${file} holds a line of some forty letters or so\n`.repeat(750))
    dev.api.story(bash('true'), together(files.map((file_path) => call('Read', { file_path }))), say('Finished.'))

    const { stdout } = await dev.asks('Read it all.', '--model', model)

    expect(stdout).toBe('Finished.\n')
    expect(dev.api.refusals).toEqual([])
    expect(Number(/from (\d+) tokens/.exec(dev.log)?.[1])).toBeGreaterThan(350_000)
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
    expect(dev.api.last.tokens).toBeLessThan(40_000)
    expect(dev.api.last.text.match(/characters cut/g)).toHaveLength(30)
  })

  test("a subagent's compaction stays built in", async () => {
    const dev = await newDeveloper()
    dev.api.story(call('Agent', { description: 'Dig', prompt: 'Dig.', run_in_background: false }))
    dev.api.script('subagent', ...fillUp())
    await dev.asks('Delegate.')
    expect(dev.askers).toEqual(['main', 'subagent', 'subagent', 'summary', 'subagent', 'main'])
    expect(dev.files()).toEqual([])
  })

  test('a draft that is slower than a hook may be is awaited, not doubled', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', say(BRIEF, { after: 45_000 }))
    dev.api.story(bash('true'), bash('sleep 0.3', { tokens: 210_000 }), bash('true', { tokens: FULL }))
    await dev.asks('Go.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'main'])
    expect(dev.log).toContain('writer draft')
  })

  test('it works in a terminal too', async () => {
    const dev = await newDeveloper()
    dev.api.story(...fillUp(), say('Finished.'))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Go.')
    await terminal.sees('Finished.')
    await terminal.sees('Handed off')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
  })
}, ['tmux'])
