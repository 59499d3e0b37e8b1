import { expect, test } from 'vitest'
import { tokensOf } from '../../../src/handoff/tokens.ts'
import {
  bash,
  call,
  FULL,
  fillUp,
  gate,
  handoffIn,
  inSandbox,
  newDeveloper,
  say,
  think,
  together,
  until,
  VERSIONS,
} from '../../harness/index.ts'
import { blocksOf, textOf } from '../../harness/requests.ts'

const TOOL = 'mcp__carryover__recall'

const recalling = (...inputs) =>
  together(inputs.map((input) => call(TOOL, typeof input === 'string' ? { query: input } : input)))

/** The results of the newest calls, in the order of the calls. */
function answersIn({ body }) {
  const blocks = body.messages.flatMap(({ content }) => blocksOf(content))
  const calls = blocksOf(body.messages.findLast(({ role }) => role === 'assistant').content).filter(({ id }) => id)
  return calls.map(({ id }) => textOf(blocks.find(({ tool_use_id }) => tool_use_id === id).content))
}

/** In the list of tools, and either never deferred or added to the conversation since. */
function isLoaded({ body }) {
  const tool = body.tools.find(({ name }) => name === TOOL)
  const isAdded = JSON.stringify(body.messages).includes(`"tool_reference","name":"${TOOL}"`)
  return tool !== undefined && (!tool.defer_loading || isAdded)
}

const refsIn = (text) => [...new Set(Array.from(text.matchAll(/\bref ([0-9a-f]{8}|ledger)\b/g), ([, ref]) => ref))]

/** Too long for any handoff to carry whole. */
const long = (word) => `${'Some more words. '.repeat(1000)}${word} ${'And yet more words. '.repeat(300)}`.trim()

/** A reply that opens every ref of the handoff. */
const openingEveryRef = (request) => recalling(...refsIn(handoffIn(request)).map((ref) => ({ ref })))

inSandbox('recall', () => {
  test.each(VERSIONS)(
    'on %s it finds what a handoff removed, at once, after a resume and from the command',
    async (client) => {
      const dev = await newDeveloper({ client, hasNode: false })
      dev.api.script('subagent', say('The cache key lacks the locale.'))
      dev.api.story(
        together([think('A private walrus.'), say('Looking.'), bash('seq 1 40000; echo port $((5432 + 1)) refused')]),
        call('Agent', { description: 'Look', prompt: 'Look around.', subagent_type: 'general-purpose' }),
        bash('until [ -e /tmp/reported ]; do sleep 0.05; done'),
        ...fillUp(),
        recalling('5433 refused', 'what does the cache key lack?', 'walrus', '本番 マイグレーション'),
        say('Finished.'),
      )
      void until(() => dev.api.from('subagent')[0]?.answeredAt).then(() => dev.box.write('/tmp/reported', ''))
      await dev.asks('本番では絶対にマイグレーションを実行しないで')

      const answered = dev.api.from('main').find(({ text }) => text.includes('A record of what happened'))
      expect(handoffIn(answered)).toContain(`call ${TOOL}`)
      const [saved, report, thinking, words] = answersIn(answered)
      expect(saved).toMatch(/Call: Bash seq 1 40000.* UTC · ref \w+, offset \d+[\s\S]*port 5433 refused/)
      expect(report).toContain('The cache key lacks the locale.')
      expect(thinking).toMatch(/^Nothing that has left the context matches/)
      expect(words).toMatch(/The user · .*\n```\n本番では/)

      const [, ref, offset] = /ref (\w+), offset (\d+)/.exec(saved)
      dev.api.story(recalling({ ref, offset: Number(offset) }, 'The scripted next step'), say('Finished again.'))
      await dev.asks('Once more.')
      expect(answersIn(dev.api.last)).toEqual([
        expect.stringContaining('40000\nport 5433 refused'),
        expect.stringMatching(/A brief · [\s\S]*The scripted next step/),
      ])

      const search = (...words) =>
        dev.box.run(['/opt/runtime/node', '/app/dist/carryover.js', 'handoffs', 'search', ...words])
      expect((await search('REFUSED', '5433')).stdout).toMatch(/^Call: Bash seq .*\n[\s\S]*^ {4}port 5433 refused/m)
      const { excerpts, unread } = JSON.parse((await search(ref, '--json')).stdout)
      expect({ excerpts, unread }).toMatchObject({ excerpts: [{ ref, who: 'tool', offset: 0 }], unread: [] })
      expect(excerpts[0].text).toContain('\n20000\n')
      await dev.box.sh('rm -r ~/.claude/projects')
      expect((await search('本番')).stdout).toMatch(/^The user · ref \w+\n {4}本番では/)
    },
  )

  test.each([
    ['a current model', 'opus'],
    ['an older model', 'claude-sonnet-4-6[1m]'],
  ])(
    'with %s it is loaded after a step that fills the context at once, and the prompt cache stays whole',
    async (_, model) => {
      const dev = await newDeveloper()
      dev.api.story(bash('true'), bash('true', { tokens: FULL }))
      await dev.asks('Work.', '--model', model)
      const requests = dev.api.from('main')
      expect(handoffIn(dev.api.last)).toContain(TOOL)
      expect(isLoaded(requests.find(handoffIn))).toBe(true)
      const cached = ({ body }) => JSON.stringify(body.tools.filter((tool) => !tool.defer_loading))
      expect(new Set(requests.map(cached)).size).toBe(1)
      expect(tokensOf(JSON.stringify(dev.api.last.body.tools.find(({ name }) => name === TOOL)))).toBeLessThan(300)
    },
  )

  test('every cut mark of a handoff in place opens', async () => {
    const dev = await newDeveloper()
    dev.box.write('.claude/settings.json', {
      hooks: {
        Stop: [{ hooks: [{ type: 'command', command: '[ -e once ] || { touch once; echo More >&2; exit 2; }' }] }],
      },
    })
    const near = { tokens: 205_500 }
    dev.api.script('fork', say(`## Goal\n${long('BRIEF')}\n\n## Next step\nGo.`))
    dev.api.story(
      bash('true'),
      bash('true', near),
      bash('true', { ...near, after: until(() => dev.api.from('fork')[0]?.answeredAt) }),
      together([say(long('ONE')), bash('true'), say('Two.'), bash('true')], near),
      bash(`true ${long('INPUT')}`, near),
      bash('seq 1 4000', near),
      say(long('STOPPED'), near),
      together([say('After the hook.'), bash('true')], near),
      bash('true', { tokens: FULL }),
      openingEveryRef,
      say('Finished.'),
    )
    await dev.converses([[long('FIRST'), 'A second block.'].map((text) => ({ type: 'text', text }))])
    const answers = answersIn(dev.api.last)
    expect(answers.filter((answer) => !answer.startsWith('A record'))).toEqual([])
    for (const speaker of ['The user', 'Claude', 'Call: Bash true', 'Call: Bash seq', 'A brief'])
      expect(answers.join()).toMatch(new RegExp(`^${speaker}.* UTC · ref`, 'm'))
  })

  test('across a fresh session it reaches the newest step, but neither a rewound branch nor another run', async () => {
    const dev = await newDeveloper({ options: { compaction: 'fresh-session' } })
    await dev.runs(['-p', 'The otter of another run.'])
    const typed = gate()
    dev.api.story(
      say('Noted.'),
      say('Wrong turn.'),
      bash('true'),
      together([say(long('NEWEST').repeat(3)), bash(`echo ${long('REFUSED')}`)], { tokens: FULL, after: typed.opened }),
      openingEveryRef,
      recalling('otter'),
      say('Finished.'),
    )
    const terminal = await dev.opensTerminal()
    await terminal.enter('The otter that stays.')
    await terminal.sees('Noted.')
    await terminal.enter('The rewound otter.')
    await terminal.sees('Wrong turn.')
    await terminal.enter('/rewind')
    await terminal.sees('(current)')
    await terminal.pressUntil('Up', /❯ The rewound otter\.[\s\S]*\(current\)/)
    await terminal.pressUntil('Enter', 'Restore conversation')
    await terminal.pressUntil('Enter', /─\n❯.The rewound otter/)
    await terminal.clearPrompt()
    await terminal.enter('Port the parser.')
    await until(() => dev.api.from('main').length === 5)
    typed.open()
    await terminal.sees('Finished.')

    expect(isLoaded(dev.api.from('main').find(handoffIn))).toBe(true)
    const [opened, searched] = dev.api.from('main').slice(-2).map(answersIn)
    expect(opened.filter((answer) => !answer.startsWith('A record'))).toEqual([])
    expect(opened.join()).toMatch(/^Claude · /m)
    expect(opened.join()).toMatch(/^Call: Bash echo/m)
    expect(searched[0].match(/^The .*otter.*/gm)).toEqual(['The otter that stays.'])
  })

  test('it asks only where a rule, a hook or the guard says so, and answers plainly without a transcript', async () => {
    const dev = await newDeveloper()
    dev.api.story(...fillUp(), recalling('true'))
    await dev.runs(['-p', 'Work.', '--no-session-persistence'])
    expect(answersIn(dev.api.last)[0]).toContain('keeps no transcript')

    dev.api.story(...fillUp())
    await dev.asks('Work.')
    const answer = async (settings = {}) => {
      dev.api.story(recalling('true'))
      await dev.asks('Look.', '--settings', JSON.stringify(settings))
      return answersIn(dev.api.last)[0]
    }
    const asking = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask' } }
    const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: `echo '${JSON.stringify(asking)}'` }] }] }
    const RAN = /^A record/
    expect(await answer({ permissions: { ask: [TOOL] } })).not.toMatch(RAN)
    expect(await answer({ hooks })).not.toMatch(RAN)
    const manage = (policy) => dev.box.write('/etc/claude-code/managed-settings.json', policy)
    manage({ cleanupPeriodDays: 30 })
    expect(await answer()).toMatch(RAN)
    manage({ allowManagedPermissionRulesOnly: true })
    expect(await answer()).toContain("haven't granted it")
    manage({ allowedMcpServers: [] })
    expect(await answer()).toContain('No such tool')
    expect(dev.log.match(/The guard withholds/g)).toHaveLength(3)
  })
}, ['tmux'])
