import { expect, test, vi } from 'vitest'
import { userRow } from '../../../src/handoff/conversation/rows.ts'
import { factsAhead, gatherAhead } from '../../../src/plugin/facts/ahead.ts'

const now = vi.hoisted(() => ({ rows: [], background: [] }))

vi.mock('../../../src/plugin/client/conversation.ts', () => ({
  allRows: async () => now.rows,
  conversationNow: async () => ({}),
}))
vi.mock('../../../src/plugin/context.ts', () => ({ repliesObserved: async () => {} }))
vi.mock('../../../src/plugin/pipeline.ts', () => ({ factsOnly: () => ({}), makeUnsaved: () => {} }))
vi.mock('../../../src/plugin/facts/gather.ts', () => ({
  gather: async () => ({ conversation: { exchanges: [] }, ledger: { background: now.background } }),
  sizesOf: async () => ({}),
}))

const BEFORE = [{ ...userRow('Begin.'), handle: 'a' }]
const STATE = { turnId: 'turn', draft: { is: 'ready' }, context: { growth: [] } }

const stepOf = (tool, text = 'A line') => [
  { role: 'assistant', text: '', toolUses: [{ tool_use_id: 'call', tool, input: {} }] },
  { ...userRow(''), toolResults: [{ tool_use_id: 'call', text, isError: false }] },
]

async function usedAfter(rows, { background = [], before = {}, after = {} } = {}) {
  Object.assign(now, { rows: BEFORE, background })
  await gatherAhead({}, { ...STATE, ...before })
  return factsAhead({}, { ...STATE, ...after }, rows)
}

test('facts that were gathered while the model replied serve after a step that only reads, with that step', async () => {
  const facts = await usedAfter([...BEFORE, ...stepOf('Read')])
  expect(facts.conversation.exchanges).toMatchObject([{ calls: [{ tool: 'Read', output: 'A line' }] }])
})

test.each([
  ['a command', [...BEFORE, ...stepOf('Bash')]],
  ['an edit', [...BEFORE, ...stepOf('Edit')]],
  ['a prompt', [...BEFORE, ...stepOf('Read'), userRow('Stop.')]],
  ['a burst', [...BEFORE, ...stepOf('Read', 'A line\n'.repeat(100_000))]],
  ['a rewind', [{ ...BEFORE[0], handle: 'b' }, ...stepOf('Read')]],
  ['another turn', [...BEFORE, ...stepOf('Read')], { after: { turnId: 'next' } }],
  ['work in the background', [...BEFORE, ...stepOf('Read')], { background: [{ id: 'b1' }] }],
  ['a request with no draft', [...BEFORE, ...stepOf('Read')], { before: { draft: { is: 'none' } } }],
])('they are gathered again after %s', async (_, rows, scene?) => {
  expect(await usedAfter(rows, scene)).toBeUndefined()
})
