import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import {
  bash,
  FULL,
  fail,
  fillUp,
  gate,
  handoffIn,
  hang,
  inSandbox,
  newDeveloper,
  say,
  sectionOf,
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
  test.each(MODES)('an interrupt while the draft is being written leaves one usable draft (%s)', async (mode) => {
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

    await until(() => dev.log.includes('writer draft'))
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
      await sleep(1000)
      expect(dev.files()).toEqual([])

      await terminal.enter('Go on.')
      await terminal.sees('Finished.')

      expect(dev.askers).toEqual(['main', 'main', 'fork', 'fork', 'main'])
      expect(dev.api.from('fork')[1].text).toContain('early-1')
      expect(handoffIn(dev.api.last)).toMatch(/Port the parser\.[\s\S]*Go on\./)
    },
  )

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
    for (const key of ['Up', 'Enter', 'Enter', 'C-u']) {
      await sleep(1000)
      await terminal.press(key)
    }
    await terminal.enter('Take the right turn.')
    await terminal.sees('Finished.')

    expect(handoffIn(dev.api.last)).toMatch(/scripted goal[\s\S]*Take the right turn\./)
    expect(dev.api.last.text).not.toMatch(/abandoned idea|wrong turn/)
  })

  test.each(MODES)('a change of model between the draft and the trigger still uses the draft (%s)', async (mode) => {
    const { dev, terminal } = await inTerminal(mode, bash('true'), say('One.', { tokens: NEAR }), say('Finished.'))
    await until(() => dev.log.includes('Brief written'))
    await terminal.enter('/model haiku')
    await until(async () => {
      await sleep(1500)
      await terminal.press('Enter')
      return (await terminal.screen()).includes('Set model to')
    })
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
    await sleep(1500)
    await terminal.enter('Third prompt.')
    await terminal.sees('Finished.')
    expect(dev.log.match(/Threshold 225000 \(the default/g)?.length).toBeGreaterThan(1)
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
    await sleep(2000)
    writer.open()
    await terminal.sees('Finished.')
    expect(handoffIn(dev.api.last)).toContain('Port the parser.')
  })

  test.each(MODES)('an API error on the first request after the handoff loses nothing (%s)', async (mode) => {
    const { dev, terminal } = await inTerminal(mode, ...fillUp())
    dev.api.usual.main = fail(403, 'Scripted outage')
    await terminal.sees('Scripted outage')
    dev.api.usual.main = say('Finished.')
    await terminal.enter('Try again.')
    await terminal.sees('Finished.')
    expect(handoffIn(dev.api.last)).toContain('Port the parser.')
    expect(dev.files()).toHaveLength(1)
  })

  test.each(MODES)(
    'fifty handoffs in one run stay within one budget and keep the first words (%s)',
    { timeout: 300_000 },
    async (mode) => {
      const dev = await newDeveloper({ options: { compaction: mode, maxConsecutiveHandoffs: 100 } })
      const long = 'a-rather-long-folder-name/'.repeat(3)
      const rounds = Array.from({ length: 50 }, (_, round) => [
        bash(`mkdir -p ${long} && for name in a b c d e f g h i j k l; do touch ${long}$name-${round}.ts; done`),
        bash('true'),
        bash('true', { tokens: FULL }),
      ])
      await dev.box.sh('git init -q')
      dev.api.story(say('Noted.'), ...rounds.flat(), say('Finished.'))
      const terminal = await dev.opensTerminal()
      await terminal.enter('Port the parser.')
      await terminal.sees('Noted.')
      await terminal.enter('Never touch the schema.')
      await terminal.sees('Finished.', 280_000)

      expect(dev.files()).toHaveLength(50)
      expect(dev.api.from('fork')).toHaveLength(50)
      expect(dev.askers).not.toContain('summary')
      expect(dev.api.refusals).toEqual([])
      expect(handoffIn(dev.api.last)).toMatch(
        /Port the parser\.[\s\S]*Never touch the schema\.[\s\S]*earlier items cut[\s\S]*a-49\.ts/,
      )
      expect(Math.max(...dev.api.from('main').map((request) => handoffIn(request).length))).toBeLessThan(32_000)
    },
  )
}, ['tmux', 'git'])
