import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import type { Arrangement } from '../../harness/developer.ts'
import {
  bash,
  call,
  FULL,
  fillUp,
  handoffIn,
  hang,
  inSandbox,
  newDeveloper,
  say,
  sectionOf,
  until,
  VERSIONS,
} from '../../harness/index.ts'

const verdict = (ok: boolean) => say(JSON.stringify({ ok, reason: 'Scripted.', parts: [], failing: '' }))

/** What the first request after a compaction holds of a session that has some of everything. */
async function afterCompaction(arrangement: Arrangement) {
  const dev = await newDeveloper(arrangement)
  dev.box.write('.claude/skills/tidy/SKILL.md', '---\ndescription: Tidies\n---\nAlways tidy up afterwards.')
  dev.box.write('.claude/skills/neat/SKILL.md', '---\ndescription: Neatens\n---\nAlways write neatly.')
  dev.box.write('notes.txt', 'Notes')
  dev.api.usual.subagent = hang()
  dev.api.story(
    call('Skill', { skill: 'neat' }),
    call('ToolSearch', { query: 'select:WebFetch,EnterPlanMode' }),
    call('Read', { file_path: '/project/notes.txt' }),
    call('Bash', { command: 'sleep 500', run_in_background: true }),
    call('Agent', { description: 'Survey the code', prompt: 'Survey.', run_in_background: true }),
    call('EnterPlanMode', {}),
    say('Planning.'),
    bash('true'),
    bash('true', { tokens: 400_000 }),
    hang(),
  )
  const terminal = await dev.opensTerminal()
  await terminal.enter('/tidy the garage')
  await terminal.sees('Planning.')
  await terminal.enter('/goal every test passes')
  await until(() => dev.api.from('main').length === 10)

  const before = dev.api.from('main')[8].text
  const { text, body } = dev.api.last
  const carries = (pattern: RegExp) => text.includes(pattern.exec(before)?.[1] ?? 'never seen')
  return {
    askers: dev.askers,
    items: {
      skillByCommand: text.includes('Always tidy up afterwards.'),
      skillByTool: text.includes('Always write neatly.'),
      shell: carries(/background with ID: (\w+)/) && text.includes('sleep 500'),
      agent: carries(/agentId: (\w+)/) && text.includes('Survey the code'),
      loadedTool: body.tools?.some(({ name }) => name === 'WebFetch'),
      readFile: text.includes('notes.txt'),
      planMode: text.includes('Plan mode is active'),
      planPath: carries(/(\/home\/dev\/\.claude\/plans\/\S+\.md)/),
    },
    planApproval: text.includes('NOT approved'),
    goal: text.includes('every test passes'),
  }
}

inSandbox('what the built-in compaction restores', () => {
  test.each(VERSIONS)('is in the first request after a handoff too, on %s', async (client) => {
    const builtIn = await afterCompaction({ client, hasPlugin: false })
    const ours = await afterCompaction({ client })

    expect(builtIn.askers).toContain('summary')
    expect(ours.askers).not.toContain('summary')
    expect(Object.entries(builtIn.items).filter(([, isThere]) => !isThere)).toEqual([])
    expect(ours).toMatchObject({ items: builtIn.items, planApproval: true, goal: true })
  })

  test('a skill and a loaded tool are still in force after the next handoff, and a shell that has ended is gone', async () => {
    const dev = await newDeveloper()
    dev.box.write('.claude/skills/neat/SKILL.md', '---\ndescription: Neatens\n---\nAlways write neatly.')
    dev.api.story(
      call('Skill', { skill: 'neat' }),
      call('ToolSearch', { query: 'select:CronList' }),
      call('Bash', { command: 'until [ -e stop ]; do sleep 0.1; done', run_in_background: true }),
      ...fillUp(),
      bash('touch stop; sleep 1'),
      ...fillUp(),
    )
    await dev.asks('Go.')

    const handoffs = [...new Set(dev.api.from('main').map(handoffIn))].filter(Boolean)
    expect(handoffs.map((handoff) => handoff.includes('Still running'))).toEqual([true, false])
    expect(dev.api.last.text).toContain('Always write neatly.')
    expect(dev.api.last.body.tools?.map(({ name }) => name)).toContain('CronList')
  })

  test('a shell of an earlier process is not listed as running', async () => {
    const dev = await newDeveloper()
    dev.api.story(...fillUp(), say('One.'))
    await dev.asks('Go.')
    const [name] = dev.box.list('~/.claude/carryover').filter((one) => one.endsWith('.data.json'))
    const data = JSON.parse(dev.box.read(`~/.claude/carryover/${name}`))
    const background = [{ id: 'b1', kind: 'shell', what: 'npm run dev', process: '999999' }]
    data.ledger.fields.push(['background', { is: background }], ['goal', { is: 'The stored ledger was read' }])
    dev.box.write(`~/.claude/carryover/${name}`, data)
    dev.api.story(call('Bash', { command: 'sleep 3', run_in_background: true }), ...fillUp())
    await dev.asks('More.')
    expect(handoffIn(dev.api.last)).toContain('The stored ledger was read')
    expect(sectionOf(handoffIn(dev.api.last), 'Still running').match(/^- .*/gm)).toEqual([
      expect.stringContaining('sleep 3'),
    ])
  })

  test('an approved plan is carried as approved, with its path', async () => {
    const dev = await newDeveloper()
    const planIn = (text: string) => /\/home\/dev\/\.claude\/plans\/\S+\.md/.exec(text)?.[0]
    dev.api.story(
      call('EnterPlanMode', {}),
      ({ text }) => call('Write', { file_path: planIn(text), content: 'The plan.' }),
      call('ExitPlanMode', {}),
      ...fillUp(),
      say('Finished.'),
    )
    const terminal = await dev.opensTerminal()
    await terminal.enter('Plan it.')
    await terminal.sees('manually approve')
    await sleep(1500)
    await terminal.press('2')
    await terminal.sees('Finished.')
    expect(sectionOf(handoffIn(dev.api.last), 'Plan')).toContain(
      `the plan was approved. The plan's file is ${planIn(dev.api.from('main')[1].text)}`,
    )
  })

  test('a goal is still checked after a handoff, and is dropped once it has been met', async () => {
    const dev = await newDeveloper()
    dev.api.usual.chore = () => verdict(dev.api.from('main').length > 3)
    dev.api.story(...fillUp(), say('Not yet.'), say('Now it holds.'), bash('true'), bash('true', { tokens: FULL }))

    await dev.converses(['/goal every test passes', 'Something else.'])

    const handoffs = [...new Set(dev.api.from('main').map(handoffIn))].filter(Boolean)
    expect(dev.api.from('main')[3].text).toContain('Stop hook feedback')
    expect(handoffs.map((handoff) => handoff.includes('Active goal'))).toEqual([true, false])
  })
}, ['tmux'])
