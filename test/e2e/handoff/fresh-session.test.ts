import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import type { Arrangement } from '../../harness/developer.ts'
import {
  bash,
  call,
  FULL,
  fail,
  fillUp,
  gate,
  handoffIn,
  inSandbox,
  newDeveloper,
  SESSION,
  say,
  sectionOf,
  together,
  until,
  VERSIONS,
} from '../../harness/index.ts'

async function working(arrangement: Arrangement, ...story) {
  const dev = await newDeveloper({ ...arrangement, options: { compaction: 'fresh-session', ...arrangement.options } })
  dev.api.story(...story)
  dev.box.write('.claude/commands/long.md', `${LONG} $ARGUMENTS`)
  const terminal = await dev.opensTerminal()
  const begin = () => terminal.enter('Port the parser.')
  return { dev, terminal, begin }
}

const sessionsOf = (dev) =>
  new Set(dev.api.from('main').map(({ body }) => JSON.parse(body.metadata.user_id).session_id)).size

const transcriptsOf = (dev) =>
  dev.box
    .list('~/.claude/projects/-project')
    .flatMap((name) => (name.endsWith('.jsonl') ? dev.box.read(`~/.claude/projects/-project/${name}`) : []))
    .join('')

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
/** More than the message gives to all that followed the brief. */
const LONG = Array.from({ length: 3000 }, (_, line) => `Line ${line} of the long request.`).join('\n')

inSandbox('fresh sessions', () => {
  test.each([
    ['with the hook', {}],
    ['under the guard, on the oldest client', { isGuarded: true, client: '2.1.337' as const }],
  ])('past the threshold a call is refused, and a new session carries on by itself, %s', async (_, arrangement) => {
    const { dev, terminal, begin } = await working(
      arrangement,
      bash('echo early-$((1))'),
      bash('touch refused', { tokens: FULL }),
      bash('env > seen'),
      say('Finished.'),
    )
    await begin()
    await terminal.sees('Finished.')

    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'main'])
    expect(sessionsOf(dev)).toBe(2)
    expect(dev.box.exists('refused')).toBe(false)
    expect(handoffIn(dev.api.last)).toMatch(/Port the parser\.[\s\S]*touch refused[\s\S]*Not run: the context is full/)
    expect(dev.api.last.text).not.toContain('early-1')
    expect(dev.box.read('seen')).not.toContain('AUTO_COMPACT_WINDOW')
  })

  test('tool output that nothing has measured counts, and no request goes out past the threshold', async () => {
    const reads = [1, 2, 3].map((part) => call('Read', { file_path: `/project/${part}.txt` }))
    const { dev, terminal, begin } = await working(
      { isGuarded: true },
      bash('true'),
      together(reads, { tokens: 200_000 }),
      say('Finished.'),
    )
    for (const part of [1, 2, 3])
      dev.box.write(`${part}.txt`, `part ${part} has a line of some forty letters\n`.repeat(1000))
    await begin()
    await terminal.sees('Finished.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
    expect(handoffIn(dev.api.last)).toContain('part 3 has a line')
  })

  test.each(VERSIONS)(
    'an unread prompt is carried whole, with its image and the file it mentions, on %s',
    async (client) => {
      const { dev, terminal, begin } = await working(
        { isGuarded: true, client },
        bash('true'),
        say('Which branch?', { tokens: FULL }),
        call('Read', { file_path: '/project/shot.png' }),
        say('Finished.'),
      )
      dev.box.write('spec.md', 'The text of the spec.')
      dev.box.write('shot.png', Buffer.from(PIXEL, 'base64'))
      await begin()
      await terminal.sees('Which branch?')
      await terminal.press('-l', '\x1b[200~/project/shot.png\x1b[201~')
      await terminal.sees('[Image #1]')
      await terminal.enter(' Build what @spec.md says on the release branch.')
      await terminal.sees('Finished.')
      const since = sectionOf(handoffIn(dev.api.last), 'Since the brief')
      expect(since).toMatch(/Which branch\?[\s\S]*release branch\.[\s\S]*Read its images[\s\S]*not been answered yet/)
      expect(since).toContain('The text of the spec.')
      expect(since.match(/\/project\/shot\.png/g)).toHaveLength(1)
      expect(sessionsOf(dev)).toBe(2)
    },
  )

  test("an unread command's text and a Stop hook's feedback are each carried whole", async () => {
    const refuse = 'if [ -e broken ]; then rm broken; echo "Tests fail: lexer.test" >&2; exit 2; fi'
    const { dev, terminal, begin } = await working(
      {
        isGuarded: true,
        settings: { hooks: { Stop: [{ hooks: [{ type: 'command', command: refuse }] }] } },
      },
      bash('true'),
      say('Ready.', { tokens: FULL }),
      bash('touch broken'),
      say('All done.', { tokens: FULL }),
      say('Finished.'),
    )
    await begin()
    await terminal.sees('Ready.')
    await terminal.enter('/long the lexer')
    await terminal.sees('Finished.')
    const [command, feedback] = [2, 4].map((at) => handoffIn(dev.api.from('main')[at]).split('## Since the brief')[1])
    expect(command).toContain(`${LONG} the lexer`)
    expect(feedback).toMatch(/All done\.[\s\S]*Tests fail: lexer\.test[\s\S]*act on the newest/)
    expect(command + feedback).not.toContain('Start nothing')
  })

  test('a scheduled prompt that would pass the threshold is carried, and is not taken for the user', async () => {
    const dev = await newDeveloper({ isGuarded: true, options: { compaction: 'fresh-session' } })
    dev.api.story(bash('true'), say('Ready.', { tokens: FULL }), say('Checked.'))
    await dev.asks('Port the parser.')
    const job = { id: 'aaaaaaaa', cron: '* * * * *', prompt: 'Check the deploy.', recurring: true }
    dev.box.write('.claude/scheduled_tasks.json', { tasks: [{ ...job, createdAt: Date.now() - 600_000 }] })
    await (await dev.opensTerminal('--resume', SESSION)).sees('Checked.')
    expect(handoffIn(dev.api.from('main')[2])).toMatch(
      /Ready\.[\s\S]*noted:\n```\nCheck the deploy\.[\s\S]*act on the newest/,
    )
  })

  test('subagents are left alone', async () => {
    const { dev, terminal, begin } = await working(
      {},
      call('Agent', { description: 'Dig', prompt: 'Dig.', run_in_background: false }),
      say('Finished.'),
    )
    dev.api.script('subagent', bash('true'), bash('touch ran', { tokens: FULL }), bash('true', { tokens: 240_000 }))
    await begin()
    await terminal.sees('Finished.')
    await until(() => dev.api.from('subagent').length === 4)
    expect(dev.box.exists('ran')).toBe(true)
    expect(dev.files()).toEqual([])
  })

  test('it takes the place of an auto compaction that comes first, and /compact stays in place', async () => {
    const { dev, terminal, begin } = await working(
      { settings: { autoCompactWindow: 133_000 } },
      ...fillUp(110_000),
      say('Finished.'),
      say('Still here.'),
    )
    await begin()
    await terminal.sees('Finished.')
    await terminal.enter('/compact')
    await terminal.sees('Compacted')
    await terminal.enter('More.')
    await terminal.sees('Still here.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'fork', 'main'])
    expect(sessionsOf(dev)).toBe(2)
  })

  test('in -p it hands off in place', async () => {
    const dev = await newDeveloper({ options: { compaction: 'fresh-session' } })
    dev.api.story(...fillUp(), say('Finished.'))
    expect((await dev.asks('Go.')).stdout).toBe('Finished.\n')
    expect(handoffIn(dev.api.last)).toContain('Go.')
    expect(sessionsOf(dev)).toBe(1)
  })

  test('with no model to write a brief, the facts stand in and the user is told', async () => {
    const { dev, terminal, begin } = await working(
      { isGuarded: true },
      call('Write', { file_path: '/project/kept.ts', content: '' }),
      bash('true', { tokens: FULL }),
      say('Finished.'),
    )
    dev.api.usual.fork = dev.api.usual.haiku = fail(500)
    await begin()
    await terminal.sees('Finished.')
    await terminal.sees('The handoff has facts only')
    expect(handoffIn(dev.api.last)).toMatch(/Port the parser\.[\s\S]*No model could write a brief[\s\S]*kept\.ts/)
  })

  test('a fresh session must grow 40,000 tokens, and a threshold too tight for that is reported with its source', async () => {
    const steps = [50_000, 85_000, 91_000].map((tokens) => bash('true', { tokens }))
    const { dev, terminal, begin } = await working(
      { env: { AUTO_HANDOFF_TOKENS: '60000' } },
      ...fillUp(70_000),
      ...steps,
      say('Finished.'),
    )
    await begin()
    await terminal.sees('Finished.')
    await terminal.sees('The threshold of 60,000 tokens (AUTO_HANDOFF_TOKENS) is too low')
    const [, , seeded, , grown, next] = dev.api.from('main').map(handoffIn)
    expect([grown === seeded, next === seeded]).toEqual([true, false])
  })

  test("after two in a row it pauses, hands off in place at the client's own threshold, and resumes when the user types", async () => {
    const story = [
      ...fillUp(),
      ...fillUp(),
      ...fillUp(),
      bash('true', { tokens: 400_000 }),
      say('Paused here.'),
      ...fillUp(),
      say('Finished.'),
    ]
    const { dev, terminal, begin } = await working({}, ...story)
    await begin()
    await terminal.sees('Paused here.')
    await terminal.sees('Handoffs are paused after 2 in a row')
    expect(sessionsOf(dev)).toBe(3)
    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork', 'fork', 'fork'])

    await terminal.enter('Carry on.')
    await terminal.sees('Finished.')
    expect(sessionsOf(dev)).toBe(4)
    expect(sectionOf(handoffIn(dev.api.last), 'First prompt')).toContain('Port the parser.')
  })

  test('where no handoff can be saved, the work goes on and the client compacts in its own time', async () => {
    const { dev, terminal, begin } = await working(
      { isGuarded: true },
      ...fillUp(),
      bash('echo ran-$((1))', { tokens: FULL + 1000 }),
      bash('true', { tokens: 400_000 }),
      say('Finished.'),
    )
    dev.box.write('~/.claude/carryover/projects', 'A file in the place of the folder')
    await begin()
    await terminal.sees('Finished.')
    await terminal.sees('No fresh session')
    expect(dev.api.from('main')[3].text).toContain('ran-1')
    expect(dev.askers).toContain('summary')
    expect(sessionsOf(dev)).toBe(1)
  })

  test('a prompt typed during the handoff reaches the new session once, and one with an image waits in the box', async () => {
    const { dev, terminal, begin } = await working({ isGuarded: true }, ...fillUp(), ...fillUp(), say('Finished.'))
    const writer = gate()
    dev.api.script('fork', say(BRIEF, { after: writer.opened }))
    await begin()
    await terminal.sees('Write the brief')
    await terminal.enter('Leave the lexer alone.')
    await terminal.sees('Your message is kept')
    dev.box.write('shot.png', Buffer.from(PIXEL, 'base64'))
    await terminal.press('-l', '\x1b[200~/project/shot.png\x1b[201~')
    await terminal.sees(/❯.\[Image #1\]/)
    await terminal.pressUntil('Enter', 'Press Enter again')
    writer.open()
    await terminal.sees('Finished.')
    expect(dev.api.from('main')[2].text.match(/Leave the lexer alone\./g)).toHaveLength(1)
    expect(sectionOf(handoffIn(dev.api.last), "The user's words")).toContain('Leave the lexer alone.')
    dev.api.story(say('Seen.'))
    await terminal.pressUntil('Enter', 'Seen.')
    expect(JSON.stringify(dev.api.last.body.messages)).toContain('"type":"image"')
  })

  test.each([
    ['with the hook', {}],
    ['under the guard, on the oldest client', { isGuarded: true, client: '2.1.337' as const }],
  ])('a pin, a ! command and a prompt that mentions a file all outlast the handoff, %s', async (_, arrangement) => {
    const { dev, terminal, begin } = await working(arrangement, ...fillUp())
    dev.box.write('spec.md', 'The spec wants a teapot.')
    const [first, second] = [gate(), gate()]
    dev.api.script('fork', say(BRIEF, { after: first.opened }), say(BRIEF, { after: second.opened }))
    dev.api.usual.main = ({ text }) =>
      say(/teapot/.test(text) ? 'Built.' : /zebra-1/.test(text) ? 'Heard.' : 'Waiting.')
    await begin()
    await terminal.sees('Write the brief')
    await terminal.enter('/handoff-pin --remove-orphans is never passed')
    await terminal.press('-l', '!')
    await terminal.sees(/─\n!/)
    await terminal.enter('echo zebra-$((1))')
    first.open()
    await terminal.sees('Heard.')
    expect(dev.api.last.text).toMatch(/<\/carryover-handoff[\s\S]*zebra-1/)
    await terminal.pressUntil('Enter', 'Pinned, for every later handoff')

    await terminal.enter('/handoff')
    await until(() => dev.api.from('fork').length === 2)
    await terminal.press('-l', 'Build what @spec.md says')
    await terminal.pressUntil('Enter', 'Press Enter again')
    second.open()
    await until(() => sectionOf(handoffIn(dev.api.last), 'Pinned').includes('--remove-orphans is never passed'))
    await terminal.pressUntil('Enter', 'Built.')
  })

  test("an agent's report that comes during the handoff reaches the new session, its ledger and recall", async () => {
    const agent = call('Agent', { description: 'Survey', prompt: 'Survey.', run_in_background: true })
    const { dev, terminal, begin } = await working({}, agent, bash('true', { tokens: FULL }))
    const [report, writer] = [gate(), gate()]
    dev.api.script('subagent', say('A zebra has stripes.', { after: report.opened }))
    dev.api.script('fork', say(BRIEF, { after: writer.opened }))
    dev.api.usual.main = ({ text }) => say(text.includes('zebra') ? 'Heard.' : 'Waiting.')
    await begin()
    await terminal.sees('Write the brief')
    report.open()
    await until(() => transcriptsOf(dev).includes('<task-notification>'))
    writer.open()
    await terminal.sees('Heard.')
    expect(dev.api.last.text).toMatch(/<\/carryover-handoff[\s\S]*not user input[\s\S]*<status>completed/i)

    dev.api.story(...fillUp(), call('mcp__carryover__recall', { query: 'zebra' }), say('Recalled.'))
    await terminal.enter('Go on.')
    await terminal.sees('Recalled.')
    const handoff = handoffIn(dev.api.last)
    expect(sectionOf(handoff, 'Finished agents')).toContain('A zebra has stripes.')
    expect(sectionOf(handoff, "The user's words")).not.toContain('zebra')
    expect(handoff).not.toContain('Still running')
    expect(dev.api.last.text.split('A record of what happened')[1]).toContain('A zebra has stripes.')
  })

  test('a task that ends during the handoff is reported in the new session', async () => {
    const shell = call('Bash', { command: 'until [ -e stop ]; do sleep 0.1; done', run_in_background: true })
    const { dev, terminal, begin } = await working(
      { isGuarded: true },
      shell,
      bash('true', { tokens: FULL }),
      bash('true'),
      say('Finished.'),
    )
    const writer = gate()
    dev.api.script('fork', say(BRIEF, { after: writer.opened }))
    await begin()
    await terminal.sees('Write the brief')
    dev.box.write('stop', '')
    await until(() => transcriptsOf(dev).includes('<task-notification>'))
    writer.open()
    await terminal.sees('Finished.')
    await until(() =>
      /<\/carryover-handoff[\s\S]*<status>completed|<status>completed[\s\S]*<carryover-handoff/.test(dev.api.last.text),
    )
  })

  test('open tasks, a running shell and a loaded tool cross the clear', async () => {
    const task = call('TaskCreate', { subject: 'Port the lexer', description: 'Port the lexer' })
    const { dev, terminal, begin } = await working(
      { isGuarded: true, env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' } },
      call('ToolSearch', { query: 'select:TaskCreate,TaskList' }),
      task,
      call('Bash', { command: 'sleep 500', run_in_background: true }),
      ...fillUp(),
      call('ToolSearch', { query: 'select:TaskCreate,TaskList' }),
      call('TaskList', {}),
      task,
      ...fillUp(),
      say('Finished.'),
    )
    await begin()
    await terminal.sees('Finished.')
    const seeded = dev.api.from('main')[5]
    expect(handoffIn(seeded)).toMatch(/- \[pending\] Port the lexer[\s\S]*sleep 500/)
    expect(handoffIn(seeded)).toMatch(/ToolSearch[\s\S]*TaskCreate/)
    expect(dev.api.from('main')[7].text).toContain('No tasks found')
    expect(sectionOf(handoffIn(dev.api.last), 'Open tasks').match(/^- .*/gm)).toEqual([
      '- [pending] Port the lexer',
      expect.stringContaining('create each of these again'),
    ])
  })
}, ['tmux'])
