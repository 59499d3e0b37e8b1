import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import { bash, fail, fillUp, gate, inSandbox, openTerminal, say, until, VERSIONS } from '../../harness/index.ts'
import { CLAUDE, FOLDER, machineWith, pagesOf } from './machine.ts'

async function prompted(box, prompt, options?) {
  const terminal = await openTerminal(box, ['claude', ...CLAUDE], options)
  await terminal.sees('❯')
  await terminal.enter(prompt)
  return terminal
}

const isGone = (terminal, text) => until(async () => !(await terminal.screen('-S', '0')).includes(text))

inSandbox('the panel during real handoffs', () => {
  test.each(VERSIONS)(
    'on %s it shows the step, the estimate, the measured size and the path, and goes',
    async (client) => {
      const box = await machineWith({}, { client })
      const [brief, reply] = [gate(), gate()]
      box.api.script('fork', say(BRIEF, { after: brief.opened }))
      box.api.story(...fillUp(), say('Finished.', { tokens: 21_000, after: reply.opened }))
      const terminal = await prompted(box, 'Do the long task.')
      await terminal.sees(/Carryover is handing off.*\s+● Write the brief…/)
      brief.open()
      const screen = await terminal.sees(/✓ Handed off: ~?230k → ~[\d.]+k tokens \(estimated\)/)
      expect(screen).toContain(`file://${FOLDER}/${pagesOf(box)[0]}`)
      reply.open()
      await terminal.sees(/✓ Handed off: ~?230k → 21k tokens/)
      await isGone(terminal, 'Handed off')
    },
  )

  test('writing ahead shows nothing, and where the terminal has links the path becomes one', async () => {
    const box = await machineWith()
    box.api.story(...fillUp(210_000), say('Nearly full.', { tokens: 210_000 }))
    box.api.script('fork', say(BRIEF, { after: gate().opened }))
    const terminal = await prompted(box, 'Do the long task.', { env: { FORCE_HYPERLINK: '1' } })
    await until(() => box.api.from('fork').length === 1)
    expect(await terminal.sees('Nearly full.')).not.toContain('Carryover')
    await terminal.enter('/compact')
    expect(await terminal.sees('Read the brief')).not.toContain('file://')
  })

  test('under the guard, /handoff is a checklist, and its result outlasts the clear', async () => {
    const box = await machineWith()
    box.write('/etc/claude-code/managed-settings.json', { permissions: { deny: [] } })
    const brief = gate()
    box.api.script('fork', say(BRIEF, { after: brief.opened }))
    const terminal = await prompted(box, 'The first prompt.')
    await terminal.sees('Done.')
    await terminal.enter('/handoff')
    await terminal.sees(/● Write the brief…\s+○ Clear the conversation\s+○ Start the new session/)
    brief.open()
    expect(await terminal.sees('✓ Handed off')).toContain(pagesOf(box)[0])
  })

  test('a fallback stays after the success has gone, until it is dismissed', async () => {
    const box = await machineWith()
    box.api.usual.fork = fail(400)
    box.api.story(...fillUp(), say('Finished.'))
    const terminal = await prompted(box, 'Do the long task.')
    await terminal.sees('✓ Handed off')
    await isGone(terminal, 'Handed off')
    expect(await terminal.screen()).toMatch(/! Carryover: .*Haiku[\s\S]*0: Dismiss/)
    await terminal.press('0')
    await isGone(terminal, 'Carryover:')
  })

  test('a brief with facts only, too low a threshold and the pause all wait for Dismiss', async () => {
    const box = await machineWith({ compaction: 'fresh-session', threshold: 60_000, maxConsecutiveHandoffs: 1 })
    box.api.usual.fork = fail(400)
    box.api.usual.haiku = fail(400)
    box.api.story(
      ...fillUp(70_000),
      bash('true', { tokens: 30_000 }),
      bash('true', { tokens: 90_000 }),
      say('Finished.'),
    )
    const terminal = await prompted(box, 'Do the long task.')
    await terminal.sees('Finished.')
    await terminal.sees(
      /! Carryover: .*facts only[\s\S]*! Carryover: .*too low[\s\S]*! Carryover: .*paused[\s\S]*0: Dismiss/,
    )
    await terminal.press('0')
    await isGone(terminal, 'Carryover:')
  })

  test.each(VERSIONS)('on %s the message takes one line until ctrl+o, and the model gets all of it', async (client) => {
    const box = await machineWith({}, { client })
    box.api.story(...fillUp(), say('Finished.'))
    const terminal = await prompted(box, 'Do the long task.', { rows: 150 })
    await terminal.sees('Finished.')
    expect(await terminal.sees(/Carryover handoff-\w+ \(ctrl\+o shows it\)/)).not.toContain('The scripted goal.')
    expect(box.api.last.text).toContain('The scripted goal.')
    await terminal.press('C-o')
    await terminal.sees('The scripted goal.')
  })

  test("Claude Code's own status line gets the link after a handoff", async () => {
    const box = await machineWith(
      {},
      {},
      { statusLine: { type: 'command', command: 'carryover statusline -- echo mine' } },
    )
    const after = until(() => box.list('~/.claude/carryover/sessions').length > 0)
    box.api.story(...fillUp(), say('Finished.', { after }))
    const terminal = await prompted(box, 'Do the long task.')
    await terminal.sees(/mine · handoff-\d{8}T\d{6}Z/)
  })
}, ['tmux'])
