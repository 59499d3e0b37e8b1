import { chmodSync } from 'node:fs'
import { PassThrough } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import {
  bash,
  gate,
  handoffIn,
  inSandbox,
  newDeveloper,
  SESSION,
  say,
  sectionOf,
  until,
  VERSIONS,
} from '../../harness/index.ts'

const transcripts = (dev) => dev.box.list('~/.claude/projects/-project').filter((name) => name.endsWith('.jsonl'))

/** Sends every prompt at once, and closes the input some time after the API has gone quiet. */
function streams(dev, prompts: string[], closesAfter: number) {
  const input = new PassThrough()
  for (const content of prompts)
    input.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`)
  if (closesAfter === 0) input.end()
  else void until(() => dev.api.from('main').length === 4).finally(() => setTimeout(() => input.end(), closesAfter))
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose']
  return dev.runs(['-p', '--resume', SESSION, ...formats], { input })
}

inSandbox('/handoff in a terminal', () => {
  test.each([
    ['with the hook', {}],
    ['under the guard', { isGuarded: true }],
    ['on the oldest client', { client: '2.1.337' as const }],
  ])('writes the file, clears, submits the handoff, and can be run again, %s', async (_, arrangement) => {
    const dev = await newDeveloper(arrangement)
    const writer = gate()
    dev.api.script('fork', say(BRIEF, { after: writer.opened }))
    dev.api.story(
      bash('echo early-$((1))'),
      say('Tabs or spaces?'),
      say('Second session.'),
      say('Noted.'),
      say('Third session.'),
    )
    const terminal = await dev.opensTerminal()
    await terminal.enter('Format the code.')
    await terminal.sees('Tabs or spaces?')

    await terminal.enter('/handoff')
    await terminal.sees('Writing the handoff…')
    writer.open()
    await terminal.sees('Second session.')

    await terminal.sees(`The handoff is at /project/${dev.files()[0]}`)
    expect(handoffIn(dev.api.last)).toMatch(/Format the code\.[\s\S]*scripted goal[\s\S]*Tabs or spaces\?/)
    expect(dev.api.last.text).not.toContain('early-1')

    await terminal.enter('Tabs.')
    await terminal.sees('Noted.')
    await terminal.enter('/handoff')
    await terminal.sees('Third session.')

    expect(dev.api.last.text.match(/<carryover-handoff/g)).toHaveLength(1)
    expect(sectionOf(handoffIn(dev.api.last), 'First prompt')).toContain('Format the code.')
    expect(sectionOf(handoffIn(dev.api.last), "The user's words").match(/^\w.*/gm)).toEqual(['Tabs.'])
    expect(dev.askers).not.toContain('summary')
    await until(() => transcripts(dev).length === 3)
  })

  test.each([
    ['/review the lexer', 'Review this: the lexer', true],
    ['/clear', 'Next task.', false],
  ])('%s, typed while the brief is being written, is obeyed', async (command, sent, isHandedOff) => {
    const dev = await newDeveloper()
    dev.box.write('.claude/commands/review.md', 'Review this: $ARGUMENTS')
    const writer = gate()
    dev.api.script('fork', say(BRIEF, { after: writer.opened }))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Work.')
    await terminal.sees('Done.')
    await terminal.enter('/handoff')
    await terminal.sees('Writing the handoff…')
    await terminal.enter(command)
    await sleep(1500)
    writer.open()
    await sleep(1500)
    if (!isHandedOff) await terminal.enter(sent)
    await until(() => dev.api.last.text.includes(sent))
    expect(dev.api.last.text.includes('<carryover-handoff')).toBe(isHandedOff)
    expect(dev.askers).not.toContain('summary')
  })

  test('runs /compact when the file cannot be written', async () => {
    const dev = await newDeveloper()
    chmodSync(dev.box.path('.'), 0o555)
    const terminal = await dev.opensTerminal()
    await terminal.enter('Work.')
    await terminal.sees('Done.')
    await terminal.enter('/handoff the parser')
    await terminal.sees('/compact runs instead')
    await terminal.sees('Compacted')
    expect(dev.api.from('summary')[0].text).toContain('the parser')
    chmodSync(dev.box.path('.'), 0o755)
  })

  test('a failure after the clear leaves the path and a prompt to go on with', async () => {
    const dev = await newDeveloper()
    const refuser = dev.box.addMod(
      'refuser',
      `on('prompt.submit', ($, e, next) => (e.origin.kind === 'plugin' ? { drop: 'Not here' } : next(e)))`,
    )
    const terminal = await dev.opensTerminal(...refuser)
    await terminal.enter('Work.')
    await terminal.sees('Done.')
    await terminal.enter('/handoff')
    await terminal.sees('The new session did not get the handoff')
    await terminal.sees(`Read /project/${dev.files()[0]} and go on from there.`)
  })

  test('a clear that is refused leaves the conversation as it was', async () => {
    const dev = await newDeveloper()
    const terminal = await dev.opensTerminal(
      ...dev.box.addMod('keeper', `on('command.run', { command: 'clear' }, () => ({ text: 'No.' }))`),
    )
    dev.api.story(say('First answer.'), say('Second answer.'))
    await terminal.enter('Work.')
    await terminal.sees('First answer.')
    await terminal.enter('/handoff')
    await terminal.sees('The conversation was not cleared')
    await terminal.enter('More.')
    await terminal.sees('Second answer.')
    expect(dev.api.last.text).toContain('First answer.')
  })
}, ['tmux'])

inSandbox('/handoff without a terminal', () => {
  test('compacts before the process ends, in 50 of 50 runs under load', { timeout: 400_000 }, async () => {
    const developers = await Promise.all(Array.from({ length: 5 }, () => newDeveloper()))
    const compactions = await Promise.all(
      developers.map(async (dev) => {
        await dev.asks('Work.')
        for (let run = 0; run < 10; run++) await dev.asks('/handoff')
        return dev.box.read(`~/.claude/projects/-project/${SESSION}.jsonl`).match(/"subtype":"compact_boundary"/g)
          ?.length
      }),
    )
    expect(compactions).toEqual([10, 10, 10, 10, 10])
    for (const dev of developers) expect(dev.askers).not.toContain('summary')
  })

  test.each(VERSIONS)(
    'under the guard it writes the file first, then the built-in compaction runs, on %s',
    async (client) => {
      const dev = await newDeveloper({ isGuarded: true, client })
      await dev.asks('Work.')
      const { stdout } = await dev.asks('/handoff')
      expect(dev.askers).toEqual(['main', 'haiku', 'summary'])
      expect(stdout).toContain(dev.files()[0])
      expect(dev.api.from('summary')[0].text).toContain(dev.files()[0])
    },
  )

  test.each([
    ['closed', 0],
    ['open', 3000],
  ])('a prompt that is already queued runs after the one handoff, with the input %s', async (_, closesAfter) => {
    const dev = await newDeveloper()
    await dev.asks('Work.')
    dev.api.story(bash('true'), bash('true'))
    await streams(dev, ['/handoff the parser', 'Queued prompt.'], closesAfter)
    expect(dev.askers).toEqual(['main', 'haiku', 'main', 'main', 'main'])
    expect(dev.api.from('haiku')[0].text).toContain('<focus>the parser</focus>')
    expect(handoffIn(dev.api.last)).toMatch(/Queued prompt\.[\s\S]*not been answered yet/)
    expect(dev.log).not.toContain('not compacted')
  })

  test('as the last of several prompts on an input that has closed, it logs what to run', async () => {
    const dev = await newDeveloper()
    await dev.asks('Work.')
    await streams(dev, ['More.', '/handoff'], 0)
    expect(dev.log).toContain(`Run: claude -p /handoff --resume ${SESSION}`)
  })

  test('with nothing to hand off it says so, and under built-in it is not registered', async () => {
    const [dev, off] = [await newDeveloper(), await newDeveloper({ options: { compaction: 'built-in' } })]
    expect((await dev.asks('/handoff')).stdout).toContain('There is nothing to hand off yet.')
    expect(dev.askers).toEqual([])
    const { stdout } = await off.asks('Hello.', '--output-format', 'stream-json', '--verbose')
    expect(stdout).toContain('"compact"')
    expect(stdout).not.toContain('"handoff"')
    expect((await off.asks('/handoff')).stdout).not.toContain('carryover')
  })

  test.each(['before', 'after'])('another plugin that has the name keeps it, loaded %s ours', async (order) => {
    const dev = await newDeveloper({ hasPlugin: false })
    const other = dev.box.addMod(
      'other',
      `on('session.start', async ($, e, next) => { await $.command.register({ name: 'handoff', description: 'Theirs' }); return next(e) })
       on('command.run', { command: 'handoff' }, () => ({ text: 'Their handoff.' }))`,
    )
    const ours = ['--plugin-dir', '/app/dist/plugin']
    const { stdout } = await dev.asks('/handoff', ...(order === 'before' ? [...other, ...ours] : [...ours, ...other]))
    expect(stdout).toContain('Their handoff.')
    expect(dev.log).toMatch(/\/handoff is not registered: .*other/)
  })

  test("the user's own /handoff command keeps the name", async () => {
    const dev = await newDeveloper()
    dev.box.write('~/.claude/commands/handoff.md', 'My own handoff prompt.')
    await dev.asks('/handoff')
    expect(dev.api.last.text).toContain('My own handoff prompt.')
  })
})
