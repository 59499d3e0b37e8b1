import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import {
  bash,
  call,
  FULL,
  fail,
  fillUp,
  gate,
  handoffIn,
  hang,
  inSandbox,
  newDeveloper,
  say,
  until,
} from '../../harness/index.ts'

const NEAR = 210_000
const MODES = ['handoff', 'fresh-session']

async function inTerminal(compaction: string, ...story) {
  const dev = await newDeveloper({ options: { compaction } })
  dev.api.story(...story)
  const terminal = await dev.opensTerminal()
  await terminal.enter('Port the parser.')
  return { dev, terminal }
}

/** The plugin is loaded again, in a fresh environment, when one of its options changes. */
async function reload(dev, terminal, compaction: string) {
  dev.box.write('~/.claude/settings.json', { pluginConfigs: { carryover: { options: { compaction, keepDays: 99 } } } })
  await terminal.enter('/reload-plugins')
}

inSandbox('faults during a handoff', () => {
  test.each(MODES)('an interrupt while the draft is being written does not stop the handoff (%s)', async (mode) => {
    const writer = gate()
    const dev = await newDeveloper({ options: { compaction: mode } })
    dev.api.usual.fork = say(BRIEF, { after: writer.opened })
    dev.api.story(bash('true'), bash('sleep 60', { tokens: NEAR }), bash('true', { tokens: FULL }), say('Finished.'))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Port the parser.')
    await until(() => dev.api.from('fork').length === 1)
    await terminal.press('Escape')
    await terminal.sees('Interrupted')
    writer.open()

    await terminal.enter('Go on.')
    await terminal.sees('Finished.')

    expect(handoffIn(dev.api.last)).toContain('The scripted goal.')
    expect(dev.api.from('fork').length).toBeLessThanOrEqual(2)
    expect(dev.api.refusals).toEqual([])
  })

  test.each(MODES)(
    'an interrupt during the pause keeps the conversation, and the next prompt hands off (%s)',
    async (mode) => {
      const dev = await newDeveloper({ options: { compaction: mode, writeAhead: false } })
      dev.api.script('fork', hang())
      dev.api.story(bash('echo early-$((1))'), bash('true', { tokens: FULL }), say('Finished.'))
      const terminal = await dev.opensTerminal()
      await terminal.enter('Port the parser.')
      await until(() => dev.api.from('fork').length === 1)
      await terminal.press('Escape')
      await terminal.sees(/Interrupted|canceled/)
      expect(dev.files()).toEqual([])

      await terminal.enter('Go on.')
      await terminal.sees('Finished.')

      expect(dev.askers).toEqual(['main', 'main', 'fork', 'fork', 'main'])
      expect(dev.api.from('fork')[1].text).toContain('early-1')
      expect(dev.api.last.text).toMatch(/<carryover-handoff[\s\S]*Port the parser\.[\s\S]*Go on\./)
    },
  )

  test('a compaction that Esc cancelled in a slow hook is not published when it ends after the next', async () => {
    const command = '[ -e /tmp/in ] || { touch /tmp/in; until [ -e /tmp/out ]; do sleep 0.05; done; }'
    const SessionStart = [{ matcher: 'compact', hooks: [{ type: 'command', command }] }]
    const dev = await newDeveloper({ settings: { hooks: { SessionStart } } })
    dev.api.story(...fillUp())
    const terminal = await dev.opensTerminal()
    await terminal.enter('Begin.')
    await until(() => dev.box.exists('/tmp/in'))
    await terminal.press('Escape')
    await terminal.sees('Interrupted')
    await terminal.enter('Go on.')
    await terminal.sees('Done.')
    const [, used] = /state="[^/]+\/([^"]+)"/.exec(dev.api.last.text) ?? []
    dev.box.write('/tmp/out', '')
    const stored = () => dev.box.list('~/.claude/carryover/projects').filter((name) => name.endsWith('.data.json'))
    await until(() => stored().length === 1)
    expect(stored()).toEqual([expect.stringContaining(`${used}.data`)])
  })

  test.each(MODES)('a rewind discards the draft and the words that it took back (%s)', async (mode) => {
    const { dev, terminal } = await inTerminal(
      mode,
      say('One.'),
      say('Two.', { tokens: NEAR }),
      ...fillUp(),
      say('Finished.'),
    )
    dev.api.script('fork', say('## Goal\nThe abandoned idea.'))
    await terminal.sees('One.')
    await terminal.enter('Try a wrong turn.')
    await until(() => dev.log.includes('Brief written'))
    await terminal.enter('/rewind')
    await terminal.sees('Rewind')
    await terminal.pressUntil('Up', /❯ Try a wrong turn\.[\s\S]*\(current\)/)
    await terminal.pressUntil('Enter', 'Restore conversation')
    await terminal.pressUntil('Enter', /─\n❯.Try a wrong turn/)
    await terminal.clearPrompt()
    await terminal.enter('Take the right turn.')
    await terminal.sees('Finished.')

    expect(handoffIn(dev.api.last)).toMatch(/scripted goal[\s\S]*Take the right turn\./)
    expect(dev.api.last.text).not.toMatch(/abandoned idea|wrong turn/)
  })

  test.each(MODES)('a change of model between the draft and the trigger still uses the draft (%s)', async (mode) => {
    const { dev, terminal } = await inTerminal(mode, bash('true'), say('One.', { tokens: NEAR }), say('Finished.'))
    await until(() => dev.log.includes('Brief written'))
    await terminal.enter('/model haiku')
    await terminal.pressUntil('Enter', 'Set model to')
    await terminal.enter('Go on.')
    await terminal.sees('Finished.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
    expect(handoffIn(dev.api.last)).toContain('Threshold: 100,000 tokens')
  })

  test.each(MODES)('a reload after the draft, and one after the handoff, lose nothing (%s)', async (mode) => {
    const { dev, terminal } = await inTerminal(
      mode,
      bash('true'),
      say('One.', { tokens: NEAR }),
      bash('true', { tokens: FULL }),
      say('Two.'),
      ...fillUp(),
      say('Finished.'),
    )
    await until(() => dev.log.includes('Brief written'))
    await reload(dev, terminal, mode)
    await terminal.sees('Reloaded')
    await terminal.enter('Second prompt.')
    await terminal.sees('Two.')
    await terminal.enter('/reload-plugins')
    await terminal.sees(/Reloaded[\s\S]*Reloaded|Two\.[\s\S]*Reloaded|Carryover[\s\S]*Reloaded/)
    await terminal.enter('Third prompt.')
    await terminal.sees('Finished.')
    await until(() => dev.log.match(/Threshold 225000 \(the default/g)?.length > 1)
    expect(handoffIn(dev.api.last)).toMatch(/Port the parser\.[\s\S]*Second prompt\.[\s\S]*Third prompt\./)
    expect(dev.askers).not.toContain('summary')
  })

  test.each(MODES)('a reload asked for during the pause does not stop the work (%s)', async (mode) => {
    const writer = gate()
    const dev = await newDeveloper({ options: { compaction: mode } })
    dev.api.usual.fork = say(BRIEF, { after: writer.opened })
    dev.api.story(...fillUp(), say('Finished.'))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Port the parser.')
    await terminal.sees('Write the brief')
    await reload(dev, terminal, mode)
    await terminal.sees('/reload-plugins')
    writer.open()
    await terminal.sees('Finished.')
    expect(handoffIn(dev.api.last)).toContain('Port the parser.')
    await until(() => dev.files().length > 0 && dev.files('.carryover').length > 0)
  })

  test.each(MODES)('an API error on the first request after the handoff loses nothing (%s)', async (mode) => {
    const { dev, terminal } = await inTerminal(mode, ...fillUp())
    dev.api.usual.main = fail(403, 'Scripted outage')
    await terminal.sees('Scripted outage')
    dev.api.usual.main = say('Finished.')
    await terminal.enter('Try again.')
    await terminal.sees('Finished.')
    expect(handoffIn(dev.api.last)).toContain('Port the parser.')
    await until(() => dev.files().length > 0)
    expect(dev.files()).toHaveLength(1)
  })

  test.each(MODES)('a run of handoffs keeps the first words (%s)', async (mode) => {
    const dev = await newDeveloper({ options: { compaction: mode, maxConsecutiveHandoffs: 100 } })
    const rounds = Array.from({ length: 6 }, (_, round) => [
      call('Write', { file_path: `/project/part-${round}.ts`, content: '' }),
      bash('true'),
      ...fillUp(),
    ])
    dev.api.story(say('Noted.'), ...rounds.flat(), say('Finished.'))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Port the parser.')
    await terminal.sees('Noted.')
    await terminal.enter('Never touch the schema.')
    await terminal.sees('Finished.', 90_000)

    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(Array(6).fill('fork'))
    expect(dev.api.refusals).toEqual([])
    expect(handoffIn(dev.api.last)).toMatch(
      /Port the parser\.[\s\S]*Never touch the schema\.[\s\S]*part-0\.ts[\s\S]*part-5\.ts/,
    )
  })
}, ['tmux'])
