import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readTranscript } from '../../../src/recall/transcript.ts'
import { filesOf, TranscriptWriter } from '../../harness/transcripts.ts'

const read = (writer, newest?) => readTranscript(filesOf({ one: writer.text }), 'one', newest)
const said = async (writer, newest?) =>
  (await read(writer, newest)).exchanges.map(({ kind, text }) => (kind === 'recap' ? 'recap' : text))

function turns(writer, ...names) {
  for (const name of names) {
    writer.user(name)
    writer.reply(`${name} done`)
  }
  return writer.newest
}

test('the live branch runs across compactions, without what was rewound or came after the newest row', async () => {
  const writer = new TranscriptWriter()
  const one = turns(writer, 'one')
  turns(writer, 'rewound')
  writer.newest = one
  writer.compaction('Summary')
  const two = turns(writer, 'two')
  writer.row({ type: 'user', isSidechain: true, message: { content: 'a subagent' } })
  writer.newest = two
  turns(writer, 'three')
  expect(await said(writer)).toEqual(['one', 'one done', 'recap', 'two', 'two done', 'three', 'three done'])
  expect(await said(writer, two)).toEqual(['one', 'one done', 'recap', 'two', 'two done'])
  expect((await read(writer)).compacted).toBe(2)
  writer.newest = null
  turns(writer, 'anew')
  expect(await said(writer)).toEqual(['anew', 'anew done'])
})

test('what "Summarize from here" removed is on the branch, and what was rewound just before it is not', async () => {
  const writer = new TranscriptWriter()
  const kept = turns(writer, 'kept')
  turns(writer, 'summarized', 'rewound')
  const preservedSegment = { tailUuid: kept, anchorUuid: `row-${writer.lines.length}` }
  writer.compaction('Summary', {
    logicalParentUuid: kept,
    compactMetadata: { messagesSummarized: 2, preservedSegment },
  })
  expect(await said(writer)).toEqual(['kept', 'kept done', 'summarized', 'summarized done', 'recap'])
})

test('a reply is whole, with parallel calls and results that hang beside the branch, and no thinking', async () => {
  const writer = new TranscriptWriter()
  writer.user('go')
  writer.block({ type: 'thinking', thinking: 'private' }, 'msg')
  writer.reply('First.', 'msg')
  const first = writer.block({ type: 'tool_use', id: 'a', name: 'Bash', input: { command: 'a' } }, 'msg')
  writer.reply('Second.', 'msg')
  writer.block({ type: 'tool_use', id: 'b', name: 'Bash', input: { command: 'b' } }, 'msg')
  writer.result('b', [{ type: 'text', text: 'from b' }], true)
  writer.newest = first
  writer.result('a', 'from a')
  writer.reply('Next.')
  expect((await read(writer)).exchanges).toMatchObject([
    { typed: 'go', at: '2027-01-02T09:00:00.000Z' },
    {
      text: 'First.\n\nSecond.',
      calls: [
        { output: 'from a', isError: false },
        { output: 'from b', isError: true },
      ],
    },
    { text: 'Next.' },
  ])
})

test('only what the user typed counts as typed', async () => {
  const writer = new TranscriptWriter()
  const queue = (fields) => writer.row({ type: 'attachment', attachment: { type: 'queued_command', ...fields } })
  const newest = writer.user('A skill says so', { isMeta: true })
  queue({ prompt: 'typed meanwhile', commandMode: 'prompt', origin: { kind: 'human' } })
  queue({ prompt: 'from a plugin', commandMode: 'prompt', origin: { kind: 'plugin' } })
  queue({ prompt: 'an agent ended', commandMode: 'task-notification' })
  const { exchanges } = await read(writer, newest)
  expect(exchanges).toHaveLength(4)
  expect(exchanges.flatMap((exchange) => ('typed' in exchange && exchange.typed) || [])).toEqual(['typed meanwhile'])
})

test('a damaged line costs that line alone, and a character survives the end of a piece', async () => {
  const writer = new TranscriptWriter()
  const long = '語🙂'.repeat(500_000)
  turns(writer, 'one', 'two')
  writer.user(long)
  writer.lines[1] = writer.lines[1].slice(0, 40)
  expect(await said(writer)).toEqual(['one', 'two', 'two done', long])
  expect((await read(writer)).damagedLines).toBe(1)
})

test('any rows, linked in any way, are read without a throw or a loop', async () => {
  const id = fc.constantFrom('a', 'b', 'c', 'd', null)
  const junk = fc.jsonValue({ maxDepth: 2 })
  const type = fc.constantFrom('text', 'tool_use', 'tool_result')
  const block = fc.record({ type, id, tool_use_id: id, text: junk, content: junk, input: junk, name: junk })
  const row = fc.record({
    uuid: id,
    parentUuid: id,
    logicalParentUuid: id,
    type: fc.constantFrom('user', 'assistant', 'attachment'),
    subtype: fc.constantFrom('compact_boundary', 'local_command', null),
    compactMetadata: fc.record({ messagesSummarized: junk }),
    attachment: junk,
    message: fc.oneof(junk, fc.record({ id, content: fc.oneof(junk, fc.array(fc.oneof(block, junk))) })),
  })
  const line = fc.oneof(fc.json(), fc.string(), { arbitrary: row.map((one) => JSON.stringify(one)), weight: 8 })
  await fc.assert(
    fc.asyncProperty(fc.array(line), async (lines) => {
      const { exchanges } = await readTranscript(filesOf({ one: lines.join('\n') }), 'one')
      for (const { text } of exchanges) expect(typeof text).toBe('string')
    }),
  )
})
