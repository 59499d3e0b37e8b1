// The panel's ten seconds are tested in the client's test kit, on a clock of its own.
import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import { bash, fail, fillUp, gate, inSandbox, newDeveloper, say, until, VERSIONS } from '../../harness/index.ts'

async function prompted(dev, prompt) {
  const terminal = await dev.opensTerminal()
  await terminal.enter(prompt)
  return terminal
}

const pageOf = (dev) => `file://${dev.files()[0].replace(/md$/, 'html')}`

inSandbox('the panel during real handoffs', () => {
  test.each(VERSIONS)(
    'on %s it shows the step, the estimate, the measured size and the page; the status line has the link',
    async (client) => {
      const settings = { statusLine: { type: 'command', command: 'carryover statusline -- echo mine' } }
      const dev = await newDeveloper({ client, settings })
      const [brief, reply] = [gate(), gate()]
      dev.api.script('fork', say(BRIEF, { after: brief.opened }))
      dev.api.story(...fillUp(), say('Finished.', { tokens: 21_000, after: reply.opened }))
      const terminal = await prompted(dev, 'Do the long task.')
      await terminal.sees(/Carryover is handing off.*\s+● Write the brief…/)
      brief.open()
      await terminal.sees(/✓ Handed off: ~?230k → ~[\d.]+k tokens \(estimated\)/)
      await terminal.sees(pageOf(dev))
      reply.open()
      await terminal.sees(/✓ Handed off: ~?230k → 21k tokens/)
      // The message is folded, as the client's own summary is.
      expect(await terminal.sees(/mine · handoff-\d{8}T\d{6}Z/)).not.toContain('The scripted goal.')
      expect(dev.api.last.text).toContain('The scripted goal.')
    },
  )

  test('writing ahead draws no panel, and where the terminal has links the path becomes one', async () => {
    const dev = await newDeveloper({ env: { FORCE_HYPERLINK: '1' } })
    const brief = gate()
    dev.api.story(...fillUp(210_000), say('Nearly full.', { tokens: 210_000 }))
    dev.api.script('fork', say(BRIEF, { after: brief.opened }))
    const terminal = await prompted(dev, 'Do the long task.')
    await until(() => dev.api.from('fork').length === 1)
    expect(await terminal.sees('Nearly full.')).not.toContain('handing off')
    brief.open()
    await terminal.enter('/compact')
    expect(await terminal.sees('Read the brief')).not.toContain('file://')
  })

  test('under the guard, /handoff is a checklist, its result outlasts the clear, and it has a shareable copy', async () => {
    const dev = await newDeveloper({ isGuarded: true })
    const brief = gate()
    dev.api.script('fork', say(BRIEF, { after: brief.opened }))
    const terminal = await prompted(dev, 'The first prompt.')
    await terminal.sees('Done.')
    await terminal.enter('/handoff')
    await terminal.sees(/● Write the brief…\s+○ Clear the conversation\s+○ Start the new session/)
    brief.open()
    await terminal.sees('✓ Handed off')
    await terminal.sees(pageOf(dev))
    expect(dev.files('.carryover/handoff')).toHaveLength(1)
  })

  test('a brief with facts only, too low a threshold and the pause all wait for Dismiss', async () => {
    const dev = await newDeveloper({
      options: { compaction: 'fresh-session', threshold: 60_000, maxConsecutiveHandoffs: 1 },
    })
    dev.api.usual.fork = fail(400)
    dev.api.usual.haiku = fail(400)
    dev.api.story(
      ...fillUp(70_000),
      bash('true', { tokens: 30_000 }),
      bash('true', { tokens: 90_000 }),
      say('Finished.'),
    )
    const terminal = await prompted(dev, 'Do the long task.')
    await terminal.sees('Finished.')
    await terminal.sees(
      /! Carryover: .*facts only[\s\S]*! Carryover: .*too low[\s\S]*! Carryover: .*paused[\s\S]*0: Dismiss/,
    )
    await terminal.press('0')
    await terminal.loses('Carryover:')
  })
}, ['tmux'])
