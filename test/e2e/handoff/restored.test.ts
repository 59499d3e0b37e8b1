import { expect, test } from 'vitest'
import { bash, call, FULL, fillUp, handoffIn, inSandbox, newDeveloper, say, sectionOf } from '../../harness/index.ts'

const verdict = (ok: boolean) => say(JSON.stringify({ ok, reason: 'Scripted.', parts: [], failing: '' }))

inSandbox('what is in force, from one handoff to the next', () => {
  test('a skill and a loaded tool are still in force after the next handoff, and a shell that has ended is gone', async () => {
    const dev = await newDeveloper()
    dev.box.write('.claude/skills/neat/SKILL.md', '---\ndescription: Neatens\n---\nAlways write neatly.')
    dev.api.story(
      call('Skill', { skill: 'neat' }),
      call('ToolSearch', { query: 'select:CronList' }),
      call('Bash', { command: 'until [ -e stop ]; do sleep 0.1; done', run_in_background: true }),
      ...fillUp(),
      function untilEnded({ text }) {
        dev.api.story(...(text.includes('<status>completed') ? fillUp() : [untilEnded]))
        return bash('touch stop')
      },
    )
    await dev.asks('Go.')

    const handoffs = [...new Set(dev.api.from('main').map(handoffIn))].filter(Boolean)
    expect(handoffs.map((handoff) => handoff.includes('Still running'))).toEqual([true, false])
    expect(dev.api.last.text).toContain('Always write neatly.')
    expect(dev.api.last.body.tools?.map(({ name }) => name)).toContain('CronList')
  })

  test('a shell of an earlier process is not listed as running', async () => {
    const dev = await newDeveloper()
    dev.api.story(bash('printf $CLAUDE_PID > /tmp/pid'), ...fillUp(), say('One.'))
    await dev.asks('Go.')
    const [name] = dev.box.list('~/.claude/carryover').filter((one) => one.endsWith('.data.json'))
    const data = JSON.parse(dev.box.read(`~/.claude/carryover/${name}`))
    // In a container, as here, the next process gets the same id.
    const background = ['999999', dev.box.read('/tmp/pid')].map((process, id) => ({
      id: `b${id}`,
      kind: 'shell',
      what: 'npm run dev',
      process,
    }))
    data.ledger.fields.push(['background', { is: background }], ['goal', { is: 'The stored ledger was read' }])
    dev.box.write(`~/.claude/carryover/${name}`, data)
    const shell = call('Bash', { command: 'until [ -e stop ]; do sleep 0.1; done', run_in_background: true })
    dev.api.story(shell, ...fillUp(), bash('touch stop'))
    await dev.asks('More.')
    expect(handoffIn(dev.api.last)).toContain('The stored ledger was read')
    expect(sectionOf(handoffIn(dev.api.last), 'Still running').match(/^- .*/gm)).toEqual([
      expect.stringContaining('until [ -e stop ]'),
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
    await terminal.pressUntil('2', 'Finished.')
    expect(sectionOf(handoffIn(dev.api.last), 'Plan')).toContain(
      `the plan was approved. The plan's file is ${planIn(dev.api.from('main')[1].text)}`,
    )
  })

  test('after /handoff in plan mode, Claude is told to bring the plan to the new file', async () => {
    const dev = await newDeveloper()
    const plansIn = (text: string) => [...new Set(text.match(/\/home\/dev\/\.claude\/plans\/[\w-]+\.md/g))]
    dev.api.story(
      call('EnterPlanMode', {}),
      ({ text }) => call('Write', { file_path: plansIn(text)[0], content: 'The plan.' }),
      say('Planned.'),
      say('Second session.'),
      say('Going on.'),
    )
    const terminal = await dev.opensTerminal()
    await terminal.enter('Plan it.')
    await terminal.sees('Planned.')
    await terminal.enter('/handoff')
    await terminal.sees('Second session.')
    await terminal.enter('Go on.')
    await terminal.sees('Going on.')
    const handoff = handoffIn(dev.api.last)
    expect(handoff).toContain('Copy the plan there from the old one')
    expect(plansIn(handoff).map((path) => dev.box.read(path))).toEqual(['The plan.'])
    expect(plansIn(dev.api.last.text)).toHaveLength(2)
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
