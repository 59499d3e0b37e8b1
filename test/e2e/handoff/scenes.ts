// Scenes around a compaction. differential.test.ts plays each with and without Carryover, and compares.
import { expect } from 'vitest'
import { writeTranscript } from '../../bench/history.ts'
import type { Line } from '../../harness/api.ts'
import type { Arrangement, Developer } from '../../harness/developer.ts'
import {
  bash,
  call,
  FULL,
  fail,
  fillUp,
  gate,
  handoffIn,
  hang,
  SESSION,
  say,
  sectionOf,
  think,
  together,
  until,
} from '../../harness/index.ts'

export interface Scene extends Pick<Arrangement, 'settings' | 'env'> {
  title: string
  files?: Record<string, string | object>
  /** What the main thread is told. */
  story: Line[]
  /** Given to one process in turn. By default, one plain prompt. */
  prompts?: (string | object[])[]
  flags?: string[]
  /** Plays the scene in place of `prompts`, and gives what the user saw. */
  play?: (dev: Developer) => Promise<string>
  /** The conversation is then resumed in a new process, and that request is compared too. */
  isResumed?: boolean
  /** How many compactions there are; by default, one. */
  compactions?: number
  /** What the first request afterwards holds, with and without Carryover. It shows that the scene took place. */
  holds: string[]
  /** What holds with Carryover alone. */
  check?: (dev: Developer, handoff: string, output: string) => void
}

/** A settings hook. What it writes to /tmp/seen is compared. */
const hook = (command: string, matcher?: string) => [{ matcher, hooks: [{ type: 'command', command }] }]
const read = (name: string, manner?: object) => call('Read', { file_path: `/project/${name}` }, manner)
const skill = (text: string) => `---\ndescription: A skill\n---\n${text}`
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const withImage = (text: string) => [
  { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } },
  { type: 'text', text },
]
const EXACT = 'Keep <details><summary>this</summary></details>, $& and\n\n\n<analysis>that</analysis>.'
const TODOS = Array.from({ length: 20 }, (_, item) => ({
  content: `Port module ${item}`,
  activeForm: 'Porting',
  status: 'pending',
}))

export const SCENES: Scene[] = [
  {
    title: 'hooks run before and after, and what PreCompact prints steers the writer',
    settings: {
      hooks: {
        PreCompact: hook(`grep -o '"trigger.*' >> /tmp/seen; echo Stress the migration.`),
        PostCompact: hook('cat > /tmp/after; echo after >> /tmp/seen'),
        SessionStart: hook('echo Back from compaction.', 'compact'),
      },
    },
    prompts: [EXACT],
    story: fillUp(),
    holds: ['Back from compaction.'],
    isResumed: true,
    check(dev, handoff) {
      expect(dev.box.read('/tmp/seen')).toBe('"trigger":"auto","custom_instructions":null}\nafter\n')
      expect(dev.api.from('fork')[0].text).toContain('<focus>Stress the migration.</focus>')
      expect(JSON.parse(dev.box.read('/tmp/after')).compact_summary).toBe(`<summary>${handoff}</summary>`)
      expect(handoff).toContain(EXACT)
      expect(handoffIn(dev.api.last)).toBe(handoff)
    },
  },
  {
    title: 'a PreCompact hook blocks',
    settings: { hooks: { PreCompact: hook('echo blocked >> /tmp/seen; echo Not now. >&2; exit 2') } },
    story: [bash('echo early-$((1))'), bash('true', { tokens: FULL })],
    compactions: 0,
    holds: ['early-1'],
    check(dev) {
      expect(dev.box.read('/tmp/seen')).toBe('blocked\n')
      expect(dev.box.list('~/.claude/carryover/projects')).toEqual([])
    },
  },
  {
    title: '/compact is given a focus',
    settings: { hooks: { PreCompact: hook(`grep -o '"trigger.*' >> /tmp/seen`) } },
    prompts: ['Format it.', '/compact the "flaky" test', 'Tabs.'],
    story: [bash('true'), say('Tabs or spaces?')],
    holds: ['Tabs or spaces?', 'Tabs.'],
    check: (dev) => expect(dev.api.from('fork')[0].text).toContain('<focus>the "flaky" test</focus>'),
  },
  {
    title: 'the next prompt mentions a file and has an image',
    files: { 'spec.md': 'The spec wants a teapot.' },
    prompts: [withImage('Build this mockup.'), withImage('Build what @spec.md says')],
    story: [bash('true'), say('Built.', { tokens: FULL })],
    holds: ['The spec wants a teapot.'],
    isResumed: true,
    check: (_, handoff) => expect(sectionOf(handoff, 'First prompt (history')).toContain('Build this mockup.'),
  },
  {
    title: 'the next prompt is a slash command',
    files: { '.claude/commands/review.md': 'Review this closely: $ARGUMENTS' },
    prompts: ['Build.', '/review the lexer'],
    story: [bash('true'), say('Built.', { tokens: FULL })],
    holds: ['Review this closely: the lexer'],
  },
  {
    title: 'a Stop hook says that tests fail',
    settings: { hooks: { Stop: hook('[ -e /tmp/once ] || { touch /tmp/once; echo tests fail >&2; exit 2; }') } },
    story: [bash('true'), say('All done.', { tokens: FULL })],
    holds: ['Stop hook feedback', 'tests fail'],
  },
  {
    title: 'a scheduled prompt fires',
    story: [bash('true'), say('Waiting.', { tokens: FULL })],
    async play(dev) {
      await dev.asks('Watch the build.')
      const job = { id: 'aaaaaaaa', cron: '* * * * *', prompt: 'Check the nightly build.', recurring: true }
      dev.box.write('.claude/scheduled_tasks.json', { tasks: [{ ...job, createdAt: Date.now() - 600_000 }] })
      dev.api.story(hang())
      await dev.opensTerminal('--resume', SESSION)
      await until(() => dev.api.from('main').length === 3)
      return ''
    },
    holds: ['Check the nightly build.'],
  },
  {
    title: 'a reply hits the output limit',
    story: [bash('true'), say('The first half', { tokens: FULL, stop: 'max_tokens' })],
    holds: ['limit hit'],
    check: (_, handoff) => expect(handoff).toContain('The first half'),
  },
  {
    title: 'the API refuses a request as too long',
    story: [bash('true'), bash('echo last-$((1))'), fail(400, 'prompt is too long: 1000100 tokens > 1000000 maximum')],
    holds: ['last-1'],
  },
  {
    title: 'a Read had loaded a nested CLAUDE.md and a rule',
    files: {
      'api/CLAUDE.md': 'Handlers never throw.',
      'api/users.ts': 'export {}',
      '.claude/rules/api.md': '---\npaths: ["api/**"]\n---\nValidate every input.',
    },
    story: [bash('true'), read('api/users.ts', { tokens: FULL })],
    holds: ['Handlers never throw.', 'Validate every input.'],
  },
  {
    title: 'a Write follows, to a file that the model can no longer see',
    files: Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map((part) => [`${part}.txt`, `Part ${part}`])),
    story: [
      // The client restores the files that were changed last.
      bash('for n in 0 1 2 3 4 5 6; do touch -d "2026-01-01 0$n:00" $n.txt; done'),
      ...[0, 1, 2, 3, 4, 5, 6].map((part) => read(`${part}.txt`)),
      bash('true', { tokens: FULL }),
      call('Write', { file_path: '/project/0.txt', content: 'Overwritten' }),
      bash('cat 0.txt >> /tmp/seen'),
    ],
    flags: ['--model', 'claude-opus-4-6[1m]'],
    holds: [],
    check: (dev) => expect(dev.box.read('0.txt')).toBe('Part 0'),
  },
  {
    title: 'the last reply has thinking, text and parallel calls',
    story: [
      together([think('First.'), bash('echo early-$((1))')]),
      together(
        [think('Both.'), say('Checking both.'), bash('touch one; echo one-$((1))'), bash('touch two; echo two-$((2))')],
        {
          tokens: FULL,
        },
      ),
    ],
    holds: ['Checking both.', 'one-1', 'two-2'],
    isResumed: true,
    check(dev, _, output) {
      for (const { body, text } of dev.api.from('main').slice(2)) {
        expect(body.messages.find(({ role }) => role === 'assistant').content[0].type).toBe('thinking')
        expect(text).not.toContain('early-1')
      }
      const events = output.trim().split('\n').map(JSON.parse)
      expect(
        events.filter((event) => JSON.stringify(event.message ?? '').includes('"command":"touch one')),
      ).toHaveLength(1)
      const handoffs = events.filter((event) => JSON.stringify(event.message ?? '').includes('<carryover-handoff'))
      expect(handoffs).toMatchObject([{ isSynthetic: true }])
    },
  },
  {
    title: 'skills and a loaded tool are in force, with 20 open tasks',
    env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1', CLAUDE_CODE_ENABLE_TASKS: '0' },
    files: {
      '.claude/skills/tidy/SKILL.md': skill('Always tidy up afterwards.'),
      '.claude/skills/neat/SKILL.md': skill('Always write neatly.'),
    },
    prompts: ['/tidy the garage'],
    story: [
      call('Skill', { skill: 'neat' }),
      call('ToolSearch', { query: 'select:WebFetch,TodoWrite' }),
      call('TodoWrite', { todos: TODOS }),
      ...fillUp(),
    ],
    holds: ['Always tidy up afterwards.', 'Always write neatly.'],
    check(dev, handoff) {
      for (const { content } of TODOS) expect(handoff).toContain(`[pending] ${content}\n`)
      expect(handoff).not.toContain('Always write neatly.')
      expect(dev.api.last.body.tools.map(({ name }) => name)).toContain('WebFetch')
    },
  },
  {
    title: 'a shell and an agent run in the background, in plan mode',
    story: [
      call('Bash', { command: 'sleep 500', run_in_background: true }),
      call('Agent', { description: 'Survey the code', prompt: 'Survey.', run_in_background: true }),
      call('ToolSearch', { query: 'select:EnterPlanMode' }),
      call('EnterPlanMode', {}),
      bash('true', { tokens: FULL }),
      hang(),
    ],
    async play(dev) {
      dev.api.usual.subagent = hang()
      await (await dev.opensTerminal()).enter('Plan it.')
      await until(() => dev.api.from('main').length === 6)
      return ''
    },
    holds: ['sleep 500', 'Survey the code', 'Plan mode is active'],
    check(dev, handoff) {
      const before = dev.api.from('main')[4].text
      for (const pattern of [/background with ID: (\w+)/, /agentId: (\w+)/, /(\/home\/dev\/\.claude\/plans\/\S+\.md)/])
        expect(handoff).toContain(pattern.exec(before)[1])
      expect(handoff).toContain('NOT approved')
    },
  },
  {
    title: 'a background agent finished three steps before',
    story: [],
    async play(dev) {
      const launched = gate()
      dev.api.script('subagent', say('The survey found three parsers.', { after: launched.opened }))
      dev.api.story(
        call('Agent', { description: 'Survey the code', prompt: 'Survey.', run_in_background: true }),
        () => void launched.open() ?? say('Waiting.'),
        bash('true'),
        bash('true'),
        bash('true', { tokens: FULL }),
      )
      await dev.asks('Survey it.')
      return ''
    },
    holds: [],
    check(dev, handoff) {
      const [, id] = /agentId: (\w+)/.exec(dev.api.from('main')[1].text)
      for (const fact of [id, `${id}.output`, 'The survey found three parsers.']) expect(handoff).toContain(fact)
    },
  },
  {
    title: 'a goal is active, and the conversation is resumed',
    story: [...fillUp(), bash('true'), say('Not yet.')],
    async play(dev) {
      dev.api.usual.chore = () =>
        say(JSON.stringify({ ok: dev.api.from('main').length > 4, reason: 'Scripted.', parts: [], failing: '' }))
      await dev.asks('/goal every test passes', '--max-turns', '3')
      return (await dev.asks('Go on.')).stdout
    },
    holds: [],
    check(dev, handoff) {
      expect(handoff).toContain('every test passes')
      expect(dev.api.last.text).toMatch(/Not yet\.[\s\S]*Stop hook feedback/)
    },
  },
  {
    title: 'five compactions follow each other',
    prompts: ['Fix the typo.', 'Show me the plan before you write code.'],
    story: [say('Fixed.'), ...Array.from({ length: 5 }, () => [bash('true'), bash('true'), ...fillUp()]).flat()],
    compactions: 5,
    holds: [],
    check(dev, first) {
      const last = handoffIn(dev.api.last)
      expect(sectionOf(last, 'First prompt (history')).toContain('Fix the typo.')
      expect(last).toContain('Show me the plan before you write code.')
      expect(last.match(/<carryover-handoff/g)).toHaveLength(1)
      expect(last.length).toBeLessThan(first.length + 200)
    },
  },
  {
    title: 'a rule in Portuguese is followed by 300 routine prompts',
    story: fillUp(),
    async play(dev) {
      const routine = Array.from({ length: 300 }, (_, step) =>
        `Agora veja o item ${step} e diga para que serve. `.repeat(3),
      )
      const prompts = ['Vamos começar.', 'Nunca faça push na main', ...routine]
      writeTranscript(
        dev.box,
        prompts.flatMap((text) => [
          { role: 'user', content: [{ type: 'text', text }] },
          { role: 'assistant', content: [{ type: 'text', text: 'Feito.' }] },
        ]),
      )
      return (await dev.runs(['-p', 'Continue.', '--resume', SESSION])).stdout
    },
    holds: [],
    check: (_, handoff) => expect(handoff).toMatch(/messages cut[\s\S]*Nunca faça push na main/),
  },
  {
    title: 'there is too little to summarize',
    prompts: ['Hello.'],
    story: [fail(400, 'prompt is too long: 1000100 tokens > 1000000 maximum')],
    compactions: 0,
    holds: ['Hello.'],
  },
]
