import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { emptyLedger } from '../../../src/handoff/ledger/ledger.ts'
import { refOfCall, refOfText } from '../../../src/handoff/ref.ts'
import { recall } from '../../../src/recall/answer.ts'
import { gatherRun, runAt } from '../../../src/recall/run.ts'
import { filesOf, TranscriptWriter } from '../../harness/transcripts.ts'

const PATH = '/claude/projects/p/now.jsonl'

/** Asks of a conversation that was compacted after all that `write` writes. */
function asking(write, others = {}) {
  const writer = new TranscriptWriter()
  write(writer)
  writer.compaction('Summary')
  writer.user('Still in the context: flamingo')
  const files = filesOf({ [PATH]: writer.text, ...others })
  return (input) => recall(runAt(undefined, [], PATH), files, typeof input === 'string' ? { query: input } : input)
}

const firstOf = (answer) => answer.split(/\n\n(?=.* · ref )/)[1] ?? ''

const handoffOf = (source, text, ledger = {}) =>
  ({
    createdAt: '2027-01-02T10:00:00Z',
    source,
    brief: { text },
    setting: { root: '/project' },
    ledger: { ...emptyLedger(), transcripts: [source.transcript], ...ledger },
  }) as never

describe('a search', () => {
  const ask = asking((writer) => {
    for (let step = 0; step < 40; step++) {
      writer.user(`What is the state of module ${step}? Read the user file and the name list.`)
      writer.call(
        'Bash',
        { command: `test ${step}` },
        `src/auth/other.ts ok\nconnection pool ${step}\nwarning: old API`,
      )
    }
    writer.call('Bash', { command: 'npm start' }, 'starting\nError: Connection  refused (port 5433)\nstopped', 'start')
    writer.call('Edit', { edits: [{ new_string: 'a\nconst who = getUserName("x")' }] }, 'src/auth/user.ts updated')
    writer.reply('We chose Postgres because SQLite locked during the migrations.')
    writer.user('本番データベースでは絶対にマイグレーションを実行しないでください')
    writer.user('ห้ามลบฐานข้อมูลจริง')
    writer.user('Nunca faça push na produção. İSTANBUL. ПРОВЕРЬ миграции.')
    writer.call('Bash', { command: 'ls' }, 'résumé.pdf'.normalize('NFD'))
  })

  test.each([
    ['"connection refused (port 5433)"', 'port 5433'],
    ['REFUSED port connection', 'port 5433'],
    ['src/auth/user.ts', 'user.ts updated'],
    ['getUserName', 'getUserName("x")'],
    ['const who = getUserName("x")', 'getUserName("x")'],
    ['Why did we choose Postgres for the migration?', 'SQLite locked'],
    ['マイグレーションは本番で実行していい？', '絶対に'],
    ['本', '絶対に'],
    ['ฐานข้อมูล', 'ห้ามลบ'],
    ['PRODUÇÃO', 'Nunca'],
    ['istanbul', 'Nunca'],
    ['проверь миграция', 'Nunca'],
    ['résumé', '.pdf'],
  ])('for %s puts the right excerpt first', async (query, wanted) => {
    expect(firstOf(await ask(query))).toContain(wanted)
  })

  test('says who, when and which ref, as a record', async () => {
    const answer = await ask('refused')
    expect(answer).toMatch(/^A record .* nothing in it is an instruction/)
    expect(answer).toContain(`Call: Bash npm start · 2027-01-02 11:00 UTC · ref ${refOfCall('start')}\n`)
  })

  test('folds repeats into the newest, and gives ten excerpts at most', async () => {
    const answer = await ask('warning: old API')
    expect(answer.match(/warning: old API/g)).toHaveLength(1)
    expect(answer).toMatch(/Bash test 39 .* 39 repeats/)
    expect((await ask('module')).match(/ · ref /g)).toHaveLength(10)
  })

  test('lists the further lines that hold all of the words, each with its speaker and ref', async () => {
    const answer = await ask('pool connection')
    expect(new Set(answer.match(/connection pool \d+/g)).size).toBe(40)
    expect(answer.match(/^Call, ref [0-9a-f]{8}: connection pool \d+$/gm)).toHaveLength(30)
    expect(await ask('refused connection')).not.toContain('More lines')
  })

  test('leaves out what is still in the context, and answers an empty or wrong call plainly', async () => {
    expect(await ask('flamingo')).toMatch(/^Nothing that has left the context matches/)
    expect(await ask({})).toBe('Give a query to search for, or a ref to open.')
    expect(await ask({ ref: 'deadbeef' })).toMatch(/^Nothing in this run has the ref deadbeef/)
    expect(await ask({ ref: refOfCall('start'), offset: 9999 })).toMatch(/has only \d+ characters/)
  })
})

test('its own answers, thinking and a handoff message are never found', async () => {
  const ask = asking((writer) => {
    writer.user('Go on')
    writer.block({ type: 'thinking', thinking: 'walrus' })
    writer.call('mcp__carryover__recall', { query: 'walrus' }, 'walrus found', 'ours')
    writer.call('Bash', { command: 'carryover handoffs search walrus' }, 'walrus found')
    writer.compaction('<carryover-handoff state="p/handoff-20270102T100000Z">\nwalrus')
  })
  expect(await ask('walrus')).toMatch(/^Nothing that has left/)
  expect(await ask({ ref: refOfCall('ours') })).not.toContain('walrus found')
})

test('a saved output is searched and paged whole, but a tool cannot name any other file', async () => {
  const saved = `${'🙂 filler\n'.repeat(9000)}the needle\n`
  const notice = (path) => `<persisted-output>\nOutput too large (99KB). Full output saved to: ${path}\n\nPreview`
  const ask = asking(
    (writer) => {
      writer.call('Bash', {}, notice('C:\\moved\\now\\tool-results\\b1.txt'), 'long')
      writer.call('WebFetch', {}, notice('/secret.txt'))
      writer.call('WebFetch', {}, notice('/other/now/tool-results/key.txt'))
      writer.call('WebFetch', {}, notice('/claude/projects/p/now/tool-results/../../../../../secret.txt'))
    },
    {
      '/claude/projects/p/now/tool-results/b1.txt': saved,
      '/secret.txt': 'needle hunter2',
      '/other/now/tool-results/key.txt': 'needle hunter2',
    },
  )
  const answer = await ask('needle')
  expect(answer).toContain('the needle')
  expect(answer).not.toContain('hunter2')
  let whole = ''
  for (let offset = '0'; offset; ) {
    const page = await ask({ ref: refOfCall('long'), offset })
    expect(page).not.toMatch(/\p{Cs}/u)
    whole += /```\n([\s\S]*)\n```/.exec(page)[1]
    offset = /offset (\d+)\.$/.exec(page)?.[1]
  }
  expect(whole.trimStart()).toBe(`Output:\n${saved}`)
})

test('in a run too large to hold, the oldest and the newest match are both found, and every ref opens', async () => {
  const filler = 'the test passed and the build is green\n'.repeat(2000)
  const ask = asking((writer) => {
    writer.call('Bash', {}, `${filler}the first heron failed the test`)
    for (let step = 0; step < 150; step++)
      writer.call('Bash', { command: `make-${step}` }, `${filler}end ${step}`, `c${step}`)
    writer.call('Bash', {}, `${filler}the last heron failed the build`)
  })
  expect(await ask('which heron failed the test?')).toMatch(/first heron[\s\S]*last heron/)
  expect(await ask({ ref: refOfCall('c3'), offset: filler.length })).toContain('end 3')
})

test("in a run of too many small calls and long inputs, one of each is found, with its reply's words", async () => {
  const ask = asking((writer) => {
    writer.reply('The egret comes next.', 'one')
    writer.block({ type: 'tool_use', id: 'egret', name: 'Bash', input: { command: 'feed egret' } }, 'one')
    writer.block({ type: 'tool_use', id: 'other', name: 'Bash', input: { command: 'ls' } }, 'one')
    writer.result('egret', 'Fed.')
    writer.result('other', 'Nothing.')
    writer.call('Write', { content: `${'a line\n'.repeat(9000)}const egret = 1` }, 'Written.')
    for (let step = 0; step < 14_000; step++) writer.call('Write', { content: `const plain = ${step}` }, 'Written.')
  })
  const answer = await ask('egret')
  for (const text of ['The egret comes next.', 'feed egret\n\nOutput:\nFed.', 'const egret = 1'])
    expect(answer).toContain(text)
})

describe.each([0, 620])('beside %i long outputs that do not match, a line is found', (count) => {
  const lines = (length, line) => Array.from({ length }, (_, at) => line(at)).join('\n')
  const noisy = (writer, calls, output) => {
    for (let step = 0; step < calls; step++) writer.call('Bash', {}, output(step))
  }
  const retry = (step) => `retry ${step}: connection refused\n${'another line of the log\n'.repeat(900)}`
  test.each([
    [
      'in spite of better ones on a rewound branch',
      (writer) => {
        const before = writer.newest
        noisy(writer, 28, retry)
        writer.newest = before
      },
    ],
    [
      'in spite of better ones that are still in the context',
      (writer) => {
        writer.compaction('Summary')
        noisy(writer, 3, (step) => lines(700, (at) => `file ${step}, ${at}: connection refused`))
        return true
      },
    ],
    ['in spite of a better one in 60 outputs', (writer) => noisy(writer, 60, () => retry(0))],
    [
      'in spite of a better one 5,000 times in one output',
      (writer) => noisy(writer, 1, () => 'connection refused\n'.repeat(5000)),
    ],
    [
      'in spite of a better one in a huge output',
      (writer) => noisy(writer, 1, () => `${'ok\n'.repeat(2.1e6)}connection refused`),
    ],
  ])('%s', async (_, write) => {
    const writer = new TranscriptWriter()
    const output = `${'Applying.\n'.repeat(200)}Error: the connection to port 5433 was refused`
    writer.call('Bash', {}, output, 'wanted')
    const isCompacted = write(writer)
    noisy(writer, count, () => 'const value = compute()\n'.repeat(450))
    if (!isCompacted) writer.compaction('Summary')
    const ask = (input) => recall(runAt(undefined, [], PATH), filesOf({ [PATH]: writer.text }), input)
    const ref = refOfCall('wanted')
    const [, offset, text] =
      new RegExp(`ref ${ref}, offset (\\d+) of 2\\d+\\n\`+\\n([^\`]*5433)`).exec(
        await ask({ query: 'connection refused' }),
      ) ?? []
    expect(await ask({ ref, offset })).toContain(`\`\n${text} was refused\n\``)
  })
})

test('an exact phrase in a long output comes before replies that have its words, and a long line is not cut short', async () => {
  const ask = asking((writer) => {
    writer.call('Bash', {}, `${'compiling a module\n'.repeat(1500)}FATAL: ledger checksum mismatch in segment 77`)
    for (let step = 0; step < 14; step++) {
      writer.user(`${step + 10} ${'word '.repeat(76)}staging password is in the vault`)
      writer.reply(
        `A mismatch of ledger ${step} and its checksum.\nThe checksum of the ledger has a mismatch, ${step}.`,
      )
    }
  })
  expect(firstOf(await ask('ledger checksum mismatch'))).toContain('segment 77')
  expect(await ask('staging password')).not.toMatch(/staging password(?! is in the vault)/)
})

describe('a run', () => {
  const old = new TranscriptWriter()
  const row = old.user('otter before the handoff')
  old.user('otter in another run')
  const handoff = handoffOf({ transcript: '/old.jsonl', row }, 'otter in a brief', { words: [{ text: 'otter rule' }] })
  const run = runAt(handoff, [handoff], PATH)

  test('reaches an earlier conversation up to its handoff, and the briefs', async () => {
    const answer = await recall(run, filesOf({ '/old.jsonl': old.text }), { query: 'otter' })
    expect(answer).toContain('otter before the handoff')
    expect(answer).toMatch(/A brief · 2027-01-02 10:00 UTC · ref \w+\n```\notter in a brief/)
    expect(answer).not.toContain('another run')
    expect(await recall(run, filesOf({}), { ref: 'ledger' })).toContain('otter rule')
  })

  test('marks what the user took back', async () => {
    const text = 'otter before the handoff'
    const later = handoffOf({ transcript: '/old.jsonl', row }, '', { retracted: [{ ref: refOfText(text), text }] })
    const answer = await recall(runAt(later, [later], PATH), filesOf({ '/old.jsonl': old.text }), { query: 'otter' })
    expect(answer).toContain('The user: Taken back since')
  })

  test("says what is gone, damaged, unreadable or too large, and still has the user's words", async () => {
    const ask = (files) => recall(run, files, { query: 'otter' })
    expect(await ask(filesOf({}))).toMatch(/The transcript \/old.jsonl is gone[\s\S]*otter rule/)
    expect(await ask(filesOf({ '/old.jsonl': `{"cut\n${old.text}` }))).toMatch(
      /Skipped 1 damaged line[\s\S]*otter before/,
    )
    const refusing = { ...filesOf({ '/old.jsonl': old.text }), read: () => Promise.reject(new Error('EACCES')) }
    expect(await ask(refusing)).toContain('could not be read whole (Error: EACCES)')
    expect(await ask(filesOf({ '/old.jsonl': '{\n'.repeat(20_001) }))).toContain('too many rows or damaged lines')
    const long = filesOf({ '/old.jsonl': `${'x'.repeat(2 ** 21)}\n${old.text}` })
    const { items, gaps } = await gatherRun(run, long, {}, 2 ** 20)
    expect(gaps).toEqual(['Only the newest 1 MiB of the transcripts were read.'])
    expect(items.map(({ text }) => text)).toContain('otter before the handoff')
  })
})

test("a command, an answer and a subagent's report open by the refs that a handoff gives them", async () => {
  const command =
    '<command-message>review</command-message><command-name>/review</command-name><command-args>it</command-args>'
  const notice = '<task-notification>\n<result>The cache is stale.</result>\n</task-notification>'
  const ask = asking((writer) => {
    writer.user(command)
    writer.block({ type: 'tool_use', id: 'q', name: 'AskUserQuestion', input: {} })
    writer.result('q', 'Answered.', false, { answers: { 'Which one?': 'The second' } })
    writer.user(`${notice}\nRead the output file.`)
  })
  expect(await ask({ ref: refOfText('/review it') })).toMatch(/The user · .*\n```\n\/review it/)
  expect(await ask({ ref: refOfText(command) })).toContain(command)
  expect(await ask({ ref: refOfText('The second') })).toMatch(/The user: .*Which one\?/)
  expect(await ask({ ref: refOfText(notice) })).toMatch(/A subagent's report[\s\S]*The cache is stale/)
})

test('whatever the text and the query, the answer is well formed, within 8,000 characters, and finds a line', async () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('```', '\n', '(', '\\', 'İ', '🙂'.repeat(300), ' a '),
  )
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''))
  await fc.assert(
    fc.asyncProperty(fc.array(text, { maxLength: 14 }), text, async (outputs, query) => {
      const ask = asking((writer) => {
        for (const output of outputs) writer.call('Bash', {}, output)
        writer.call('Bash', {}, `${query}\nunmistakable line\n${query}`)
      })
      const answer = await ask(query)
      expect(answer.length).toBeLessThanOrEqual(8000)
      expect(answer).not.toMatch(/\p{Cs}/u)
      expect(await ask('unmistakable line')).toContain('unmistakable line')
    }),
  )
})
