import { expect, test } from 'vitest'
import {
  bash,
  call,
  type Developer,
  FULL,
  fail,
  fillUp,
  inSandbox,
  newDeveloper,
  PLUGIN_DIR,
  say,
  VERSIONS,
} from '../../harness/index.ts'

/** Runs a task that stays 1,000 tokens below the size and then reaches it, and says what happened when. */
async function around(dev: Developer, tokens: number, ...flags: string[]): Promise<string> {
  dev.api.story(bash('true'), bash('true', { tokens: tokens - 1000 }), bash('true', { tokens }))
  await dev.asks('Go.', ...flags)
  const states = dev.api.from('main').map(({ text }) => {
    if (text.includes('built-in summary')) return 'compacted'
    return text.includes('<carryover-handoff') ? 'handed off' : 'whole'
  })
  return states.slice(2).join(', then ')
}

const HANDED_OFF = 'whole, then handed off'
const delegate = (model: string) =>
  call('Agent', { description: 'Dig', prompt: 'Dig.', model, run_in_background: false })

inSandbox('the threshold', () => {
  test.each([
    ['opus', 225_000],
    ['sonnet', 225_000],
    ['haiku', 100_000],
  ])('for %s it is %i tokens', async (model, tokens) => {
    expect(await around(await newDeveloper(), tokens, '--model', model)).toBe(HANDED_OFF)
  })

  test.each(VERSIONS)('it follows a change of model, both ways, from the first request on %s', async (client) => {
    const dev = await newDeveloper({ client })
    dev.api.story(
      say('One.'),
      say('Two.', { tokens: 90_000 }),
      say('Three.', { tokens: 150_000 }),
      say('Four.', { tokens: 150_000 }),
    )
    await dev.converses(['a', 'b', '/model opus', 'c', 'd', '/model haiku', 'e'], '--model', 'haiku')
    expect(dev.api.from('main').map(({ text }) => text.includes('<carryover-handoff'))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ])
  })

  test.each([
    ['the option', { options: { threshold: 120_000 } }, 120_000],
    ["an option above the client's own threshold", { options: { threshold: 500_000 } }, 500_000],
    [
      'the variable, over the option',
      { options: { threshold: 120_000 }, env: { AUTO_HANDOFF_TOKENS: '60000' } },
      60_000,
    ],
    ["the user's larger window", { settings: { autoCompactWindow: 333_000 } }, 300_000],
    [
      "the user's window for the model",
      { settings: { modelSettings: { opus: { autoCompactWindow: 133_000 } } } },
      100_000,
    ],
    ["the user's variable", { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '333000' } }, 300_000],
    [
      "the user's percentage",
      { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '320000', CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' } },
      150_000,
    ],
    [
      'a window below the option',
      { options: { threshold: 300_000 }, settings: { autoCompactWindow: 133_000 } },
      100_000,
    ],
  ])('it is set by %s', async (_, arrangement, tokens) => {
    expect(await around(await newDeveloper(arrangement), tokens)).toBe(HANDED_OFF)
  })

  test("the organization's window is respected", async () => {
    const dev = await newDeveloper()
    dev.box.write('/etc/claude-code/managed-settings.json', { autoCompactWindow: 333_000, prependPlugins: [] })
    expect(await around(dev, 300_000)).toBe(HANDED_OFF)
  })

  test('/autocompact in the middle of a session takes over', async () => {
    const dev = await newDeveloper()
    dev.api.story(say('One.'), ...fillUp(290_000), bash('true', { tokens: 300_000 }))
    await dev.converses(['a', '/autocompact 333k', 'b'])
    expect(dev.api.from('main').map(({ text }) => text.includes('<carryover-handoff'))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ])
  })

  test.each([
    ['a threshold that is too low', { options: { threshold: 500 } }, 'The option threshold is 500'],
    ['a variable that is no number', { env: { AUTO_HANDOFF_TOKENS: 'lots' } }, 'AUTO_HANDOFF_TOKENS is "lots"'],
    ['a pattern that does not parse', { options: { ignoreFiles: '(' } }, 'must be a regular expression'],
  ])('%s gets one notice and the default', async (_, arrangement, notice) => {
    const dev = await newDeveloper(arrangement)
    expect(await around(dev, 225_000)).toBe(HANDED_OFF)
    expect(dev.log.split(notice)).toHaveLength(2)
  })

  test.each([
    ['without the plugin', { hasPlugin: false }],
    ['under compaction: built-in', { options: { compaction: 'built-in' } }],
    ['under AUTO_HANDOFF_DISABLE', { env: { AUTO_HANDOFF_DISABLE: '1' } }],
    ['under the guard', { isGuarded: true }],
    ['under the guard of the oldest client', { isGuarded: true, client: '2.1.337' as const }],
  ])('%s the client compacts at its own threshold, and no brief is paid for', async (_, arrangement) => {
    const dev = await newDeveloper(arrangement)
    expect(await around(dev, 367_000)).toBe('whole, then compacted')
    expect(dev.askers).toEqual(['main', 'main', 'main', 'summary', 'main'])
    expect(dev.api.last.text).not.toContain('<carryover-handoff')
  })

  test('DISABLE_AUTO_COMPACT stops automatic handoffs and drafts, and leaves /compact', async () => {
    const dev = await newDeveloper({ env: { DISABLE_AUTO_COMPACT: '1' } })
    dev.api.story(...fillUp(400_000))
    await dev.converses(['Go.', '/compact'])
    expect(dev.askers).toEqual(['main', 'main', 'main', 'fork'])
  })

  test("a subagent of a larger model compacts at its own model's threshold, not the main one's", async () => {
    const dev = await newDeveloper()
    dev.api.story(delegate('opus'))
    dev.api.script('subagent', ...fillUp(150_000), bash('true', { tokens: 220_000 }), bash('true', { tokens: FULL }))
    await dev.asks('Go.', '--model', 'haiku')
    expect(dev.askers).toEqual(['main', 'subagent', 'subagent', 'subagent', 'subagent', 'summary', 'subagent', 'main'])
  })

  test('a subagent whose request the API refuses as too long gets its compaction, however small it seems', async () => {
    const dev = await newDeveloper()
    dev.api.story(delegate('opus'))
    dev.api.script('subagent', ...fillUp(150_000), fail(400, 'prompt is too long: 210000 tokens > 200000 maximum'))
    await dev.asks('Go.', '--model', 'haiku')
    expect(dev.askers).toEqual(['main', 'subagent', 'subagent', 'subagent', 'summary', 'subagent', 'main'])
  })

  /** What the same run asks of Haiku 4.5 with Carryover and without. */
  const onSmallWindow = (play: (dev: Developer) => Promise<unknown>) =>
    Promise.all(
      [true, false].map(async (hasPlugin) => {
        const dev = await newDeveloper({ hasPlugin, env: { ANTHROPIC_MODEL: 'claude-haiku-4-5' } })
        await play(dev)
        return dev
      }),
    )

  test("with a 320 KB CLAUDE.md it is the client's own, which is said once, and no more is paid for", async () => {
    const [ours, alone] = await onSmallWindow((dev) => {
      dev.box.write('CLAUDE.md', 'Mind the details of this rule, number something.\n'.repeat(6600))
      dev.api.story(...Array.from({ length: 16 }, () => bash('seq 3000')), say('Finished.'))
      return dev.converses(['Go.', 'And on.'])
    })
    expect(alone.askers).toContain('summary')
    const paid = ({ api }) => api.requests.length - api.refusals.length
    expect(paid(ours)).toBe(paid(alone))
    expect(ours.api.last.text).toContain('Finished.')
    expect(ours.log.split('less than 40,000 tokens to work in')).toHaveLength(2)
  })

  test('400 KB that is piped in stays whole for as long as without Carryover', async () => {
    const input = Array.from(
      { length: 8000 },
      (_, line) => `Line ${line} of the log that is to be explained here.`,
    ).join('\n')
    const [ours, alone] = await onSmallWindow((dev) => {
      dev.api.story(bash('true'), bash('true'))
      return dev.runs(['-p', 'Explain.'], { input })
    })
    expect(ours.askers).toEqual(alone.askers)
    expect(ours.api.last.text.includes(input)).toBe(true)
  })

  test('and as a later prompt, which brings the handoff, it reaches the model whole', async () => {
    const prompt = 'A line of the log that is to be explained here, now.\n'.repeat(7500).trim()
    const dev = await newDeveloper()
    dev.api.story(bash('true'))
    await dev.converses(['Hello.', prompt], '--model', 'claude-haiku-4-5')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
    expect(dev.api.last.text.includes(prompt)).toBe(true)
    expect(dev.api.refusals).toEqual([])
  })

  test('a nested claude does not take our window for the choice of its user', async () => {
    const dev = await newDeveloper()
    const nested = `ANTHROPIC_API_KEY=test-key claude -p Nested --model opus --plugin-dir ${PLUGIN_DIR} </dev/null`
    dev.api.story(bash(nested))
    await dev.asks('Go.', '--model', 'haiku')
    expect(dev.log.match(/Threshold \d+/g)).toEqual(['Threshold 100000', 'Threshold 225000'])
  })
})
