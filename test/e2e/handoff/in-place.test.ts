import { expect, test } from 'vitest'
import {
  bash,
  call,
  FULL,
  fillUp,
  gate,
  handoffIn,
  inSandbox,
  newDeveloper,
  newMachine,
  PLUGIN_DIR,
  say,
  sectionOf,
  think,
  together,
  VERSIONS,
} from '../../harness/index.ts'

const API = 'http://127.0.0.1:8787'
const PROVIDERS = {
  'a gateway': { ANTHROPIC_BASE_URL: `${API}/team/anthropic`, ANTHROPIC_AUTH_TOKEN: 'test-token' },
  Vertex: {
    CLAUDE_CODE_USE_VERTEX: '1',
    CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
    ANTHROPIC_VERTEX_BASE_URL: API,
    ANTHROPIC_VERTEX_PROJECT_ID: 'project',
    CLOUD_ML_REGION: 'global',
  },
  Bedrock: {
    CLAUDE_CODE_USE_BEDROCK: '1',
    CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
    ANTHROPIC_BEDROCK_BASE_URL: API,
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
  },
  Foundry: { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_BASE_URL: API, ANTHROPIC_FOUNDRY_API_KEY: 'test-key' },
}

const PATHS = {
  'a gateway': /^\/team\/anthropic\//,
  Vertex: /:streamRawPredict$/,
  Bedrock: /\/invoke-with-response-stream$/,
  Foundry: /\/v1\/messages$/,
}

inSandbox('the handoff in place', () => {
  test.each(VERSIONS)('the plugin passes strict validation on %s', async (client) => {
    const box = await newMachine({ client })
    const { code, stdout } = await box.claude(['plugin', 'validate', '--strict', PLUGIN_DIR])
    expect(stdout).toContain('session.compact')
    expect(code).toBe(0)
  })

  test.each(VERSIONS)('a long task is handed off, finishes, and resumes small on %s', async (client) => {
    const dev = await newDeveloper({ client })
    dev.api.story(
      bash('echo early-$((1+1))'),
      bash('true'),
      bash('echo once >> count; echo late-$((2+2))', { tokens: FULL }),
      say('Finished.'),
    )

    const { stdout } = await dev.asks('Port the parser.')

    expect(stdout).toBe('Finished.\n')
    expect(dev.askers).toEqual(['main', 'main', 'main', 'fork', 'main'])
    expect(dev.box.read('count')).toBe('once\n')
    const handoff = handoffIn(dev.api.last)
    expect(sectionOf(handoff, 'First prompt (history')).toContain('Port the parser.')
    expect(handoff).toContain('The scripted next step.')
    expect(handoff).toContain(dev.files()[0])
    expect(handoff).not.toMatch(/late-4|DONE/)
    expect(dev.api.last.text).toContain('late-4')
    expect(dev.api.last.text).not.toContain('early-2')

    await dev.asks('And now the lexer.')

    expect(handoffIn(dev.api.last)).toBe(handoff)
    expect(dev.api.last.text).not.toContain('early-2')
    expect(dev.api.refusals).toEqual([])
  })

  test.each(VERSIONS.flatMap((client) => Object.keys(PROVIDERS).map((name) => [name, client] as const)))(
    'it works through %s on %s, and later replies are streamed as before',
    async (name, client) => {
      const dev = await newDeveloper({ client, env: PROVIDERS[name] })
      dev.api.story(...fillUp(), bash('true'), say('Finished.'))
      expect((await dev.asks('Go.')).stdout).toBe('Finished.\n')
      expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'main'])
      expect(handoffIn(dev.api.last)).toContain('The scripted goal.')
      const paths = new Set(dev.api.from('main').map(({ path }) => path))
      expect([...paths]).toEqual([expect.stringMatching(PATHS[name])])
    },
  )

  test('an open question survives two manual compactions in a row', async () => {
    const dev = await newDeveloper()
    dev.api.story(say('Tabs or spaces?'))
    await dev.converses(['Format it.', '/compact', '/compact', 'Tabs.'])
    expect(dev.askers).not.toContain('summary')
    expect(dev.api.last.text.match(/<carryover-handoff/g)).toHaveLength(1)
    expect(dev.api.last.text).toContain('Tabs or spaces?')
  })

  test.each([
    ['a large window', 'opus', '2.1.358'],
    ['a window that it overflows', 'claude-haiku-4-5', '2.1.337'],
  ] as const)(
    'a burst of parallel reads is clipped, and stays so after a resume, with %s',
    async (_, model, client) => {
      const dev = await newDeveloper({ client })
      dev.box.write('CLAUDE.md', 'Mind the gap.')
      const files = Array.from({ length: 30 }, (_, index) => `/project/part-${index}.txt`)
      for (const file of files) dev.box.write(file, `${file} holds a line of some forty letters or so\n`.repeat(500))
      const burst = together([think('All at once.'), ...files.map((file_path) => call('Read', { file_path }))])
      dev.api.story(bash('echo early-$((1))'), burst, say('Finished.'))

      const { stdout } = await dev.asks('Read it all.', '--model', model)

      expect(stdout).toBe('Finished.\n')
      expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
      expect(dev.api.last.text.match(/characters cut; ref/g)).toHaveLength(30)
      expect(JSON.stringify(dev.api.last.body.messages)).toContain('All at once.')

      await dev.asks('Go on.', '--model', model)

      expect(dev.api.refusals).toEqual([])
      for (const { text, tokens } of dev.api.from('main').slice(2)) {
        expect(tokens).toBeLessThan(50_000)
        expect(text).toMatch(/Mind the gap[\s\S]*RAN Read \/project\/part-29\.txt \(ref/)
        expect(text).not.toContain('early-1')
      }
      expect(dev.api.last.text).toContain('Finished.')
    },
  )

  test('a large last step that the window can take is kept whole, and the next handoff waits for room', async () => {
    const dev = await newDeveloper()
    const files = Array.from({ length: 14 }, (_, index) => `/project/part-${index}.txt`)
    for (const file of files) dev.box.write(file, `${file} holds a line of some forty letters or so\n`.repeat(500))
    const burst = together(
      files.map((file_path) => call('Read', { file_path })),
      { tokens: 200_000 },
    )
    dev.api.story(bash('true'), burst, bash('true'), bash('true'), say('Finished.'))
    await dev.asks('Read it all.')
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main', 'main', 'main'])
    expect(dev.api.last.tokens).toBeGreaterThan(225_000)
    expect(dev.api.last.text).not.toContain('characters cut')
  })

  test("a subagent's request that passes during the compaction is not answered", async () => {
    const dev = await newDeveloper()
    const [forked, passed] = [gate(), gate()]
    dev.api.script('fork', () => void forked.open() ?? { ...dev.api.usual.fork, after: passed.opened })
    dev.api.script(
      'subagent',
      bash('true'),
      bash('true', { tokens: FULL, after: forked.opened }),
      () => void passed.open() ?? say('Dug.'),
    )
    dev.api.story(
      call('Agent', { description: 'Dig', prompt: 'Dig.', run_in_background: true }),
      bash('true', { tokens: FULL }),
    )
    await dev.asks('Go.')
    expect(dev.api.from('subagent')[2].text).toContain('The scripted built-in summary.')
    expect(dev.api.from('subagent')[2].text).not.toContain('carryover-handoff')
    expect(handoffIn(dev.api.last)).toContain('The scripted goal.')
  })

  test('in a terminal, a reply is shown while it still arrives, and the handoff takes no room', async () => {
    const dev = await newDeveloper()
    const ended = gate()
    dev.api.story(...fillUp(), say('Still arriving.\n', { lingers: ended.opened }))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Go.')
    await terminal.sees('Still arriving.')
    ended.open()
    expect(await terminal.sees('Handed off')).not.toMatch(/scripted goal|Ignore this line/)
    expect(dev.askers).toEqual(['main', 'main', 'fork', 'main'])
  })
}, ['tmux'])
