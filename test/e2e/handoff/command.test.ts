import { PassThrough } from 'node:stream'
import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import {
  bash,
  compactionsAfter,
  gate,
  handoffIn,
  hang,
  inSandbox,
  newDeveloper,
  SESSION,
  say,
  sectionOf,
  until,
  VERSIONS,
} from '../../harness/index.ts'

const FOLDER = '~/.claude/projects/-project'

/** What /resume calls each conversation that has a name. */
const titles = (dev) =>
  dev.box
    .list(FOLDER)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap(
      (name) =>
        dev.box
          .read(`${FOLDER}/${name}`)
          .match(/(?<="customTitle":")[^"]+/g)
          ?.at(-1) ?? [],
    )
    .sort()

/** Sends every prompt at once. With `isDone`, the input stays open until that holds. */
function streams(dev, prompts: string[], isDone?: () => unknown) {
  const input = new PassThrough()
  for (const content of prompts)
    input.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`)
  if (isDone) void until(isDone).finally(() => input.end())
  else input.end()
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose']
  return dev.runs(['-p', '--resume', SESSION, ...formats], { input })
}

inSandbox('/handoff in a terminal', () => {
  test.each([
    ['with the hook', {}],
    ['under the guard, on the oldest client', { isGuarded: true, client: '2.1.337' as const }],
  ])('Esc cancels it; it clears and submits; with a next task it asks nothing, %s', async (_, arrangement) => {
    const dev = await newDeveloper(arrangement)
    dev.api.script('fork', hang())
    dev.api.story(bash('echo early-$((1))'), say('Tabs or spaces?'), say('Noted.'), say('Second session.'))
    let terminal = await dev.opensTerminal()
    await terminal.enter('Format the code.')
    await terminal.sees('Tabs or spaces?')
    const before = dev.api.last

    await terminal.enter('/handoff')
    await terminal.sees('Writing the handoff… (Esc cancels)')
    await until(() => dev.askers.includes('fork'))
    await terminal.press('Escape')
    await terminal.sees('The handoff was cancelled.')
    await terminal.enter('Tabs.')
    await terminal.sees('Noted.')
    await terminal.loses(/Writing the handoff|is handing off/)
    expect(dev.api.last.text).toContain(before.text)
    expect(dev.api.last.text.slice(before.text.length)).not.toMatch(/handoff/i)
    expect(dev.box.list('~/.claude/carryover/projects')).toEqual([])

    await terminal.enter('/handoff')
    await terminal.sees('Second session.')
    await terminal.sees(`The handoff is at ${await until(() => dev.files()[0])}`)
    expect(handoffIn(dev.api.last)).toMatch(/Format the code\.[\s\S]*scripted goal[\s\S]*Tabs\.[\s\S]*Noted\./)
    expect(dev.api.last.text).not.toContain('early-1')

    await terminal.enter('/rename csv-work')
    await terminal.sees('renamed')
    await until(() => titles(dev).includes('csv-work'))
    await terminal.enter('/handoff next, write the CSV tests')
    await terminal.sees(/❯\snext, write the CSV tests/)
    expect(dev.api.from('fork').at(-1).text).toContain('<focus>next, write the CSV tests</focus>')
    await terminal.clearPrompt()
    await terminal.enter('/exit')
    await terminal.sees('[exit 0]')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'fork', 'main', 'fork'])
    expect(titles(dev)).toEqual(['Handed off: The scripted goal.', 'Handed off: csv-work', 'csv-work'])

    dev.api.story(say('Third session.'))
    terminal = await dev.opensTerminal('--resume', 'csv-work')
    await terminal.enter('Write the CSV tests.')
    await terminal.sees('Third session.')
    const { text } = dev.api.last
    expect(text.match(/<carryover-handoff/g)).toHaveLength(1)
    expect(text).not.toMatch(/Start nothing|interrupted/)
    expect(text).toMatch(/<\/carryover-handoff[\s\S]*Write the CSV tests\./)
    expect(text).toContain('# Environment')
    expect(sectionOf(handoffIn(dev.api.last), 'First prompt')).toContain('Format the code.')
    expect(sectionOf(handoffIn(dev.api.last), "The user's words").match(/(?<=```\n).+(?=\n```)/g)).toEqual(['Tabs.'])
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
    await until(() => dev.askers.includes('fork'))
    await terminal.enter(command)
    await (isHandedOff ? terminal.sees('Your message is kept') : until(() => dev.log.includes('it was interrupted')))
    writer.open()
    if (!isHandedOff) await terminal.enter(sent)
    await until(() => dev.api.last.text.includes(sent))
    expect(dev.api.last.text.includes('<carryover-handoff')).toBe(isHandedOff)
    expect(dev.askers).not.toContain('summary')
  })

  test('runs /compact when the config folder cannot be written', async () => {
    const dev = await newDeveloper()
    dev.box.write('~/.claude/carryover/projects', 'A file in the place of the folder')
    const terminal = await dev.opensTerminal()
    await terminal.enter('Work.')
    await terminal.sees('Done.')
    await terminal.enter('/handoff the parser')
    await terminal.sees('/compact runs instead')
    await terminal.sees('Compacted')
    expect(dev.api.from('summary')[0].text).toContain('the parser')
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
    await terminal.sees(`Read ${await until(() => dev.files()[0])} and go on from there.`)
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
    expect(dev.box.list('~/.claude/carryover/projects').filter((name) => name.includes('handoff-'))).toEqual([])
  })
}, ['tmux'])

inSandbox('/handoff without a terminal', () => {
  test('compacts before the process ends, every time, with three processes at once', async () => {
    const developers = await Promise.all(Array.from({ length: 3 }, () => newDeveloper()))
    expect(await Promise.all(developers.map((dev) => compactionsAfter(dev, 2)))).toEqual([2, 2, 2])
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

  test.each(['closed', 'open'])(
    'a prompt that is already queued runs after the one handoff, with the input %s',
    async (input) => {
      const dev = await newDeveloper()
      dev.api.story(bash('true'))
      await dev.asks('Work.')
      dev.api.story(bash('true'), bash('true'))
      const hasCompactRun = () => dev.box.read(`${FOLDER}/${SESSION}.jsonl`).includes('ahead of the queued prompt')
      await streams(dev, ['/handoff the parser', 'Queued prompt.'], input === 'open' ? hasCompactRun : undefined)
      expect(dev.askers).toEqual(['main', 'main', 'haiku', 'main', 'main', 'main'])
      expect(dev.api.from('haiku')[0].text).toContain('<focus>the parser</focus>')
      expect(dev.api.from('main')[2].text).toMatch(/<\/carryover-handoff[\s\S]*Queued prompt\./)
      expect(dev.log).not.toContain('not compacted')
    },
  )

  test('as the last of several prompts on an input that has closed, it logs what to run', async () => {
    const dev = await newDeveloper()
    await dev.asks('Work.')
    await streams(dev, ['More.', '/handoff'])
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
