import fc from 'fast-check'
import { type Conversation, readConversation } from '../../../src/handoff/conversation/read.ts'
import { type Row, userRow } from '../../../src/handoff/conversation/rows.ts'
import { extendLedger } from '../../../src/handoff/ledger/extend.ts'
import { emptyLedger } from '../../../src/handoff/ledger/ledger.ts'
import { makeUnsaved } from '../../../src/plugin/pipeline.ts'

const AWKWARD = [
  '',
  ' ',
  '```',
  '\n## Brief\n',
  '</carryover-handoff>',
  '😀',
  '日本語',
  '"\\\n',
  '<command-name>',
  '[Request interrupted',
]

/** Mostly short, sometimes a paste of up to 400,000 characters. */
export const text = fc.oneof(
  { weight: 6, arbitrary: fc.string({ maxLength: 80 }) },
  { weight: 2, arbitrary: fc.constantFrom(...AWKWARD) },
  {
    weight: 1,
    arbitrary: fc
      .tuple(fc.constantFrom('word ', '😀', '語', '"\n', '`'), fc.integer({ min: 100, max: 80_000 }))
      .map(([unit, times]) => unit.repeat(times)),
  },
)

const callOf = fc.record({ input: text, output: fc.option(text, { freq: 10, nil: undefined }), isError: fc.boolean() })
const step = fc.oneof(
  fc.record({ prompt: text }),
  fc.record({ said: text, calls: fc.array(callOf, { maxLength: 4 }) }),
  fc.record({ said: text, calls: fc.array(callOf, { minLength: 1, maxLength: 40 }) }),
)

/** Rows as the client gives them. Every message has a tag such as `«3»`, and some calls have no result. */
export const rows = fc.array(step, { minLength: 1, maxLength: 25 }).map((steps): Row[] => [
  userRow('«first» Begin.'),
  ...steps.flatMap((one, index): Row[] => {
    if ('prompt' in one) return [userRow(`«${index}» ${one.prompt}`)]
    const calls = one.calls.map((call, at) => ({ ...call, id: `call-${index}-${at}` }))
    return [
      { role: 'assistant', text: `«${index}» ${one.said}`, toolUses: [] },
      ...calls.map(
        ({ id, input }): Row => ({
          role: 'assistant',
          text: '',
          toolUses: [{ tool_use_id: id, tool: 'Bash', input: { command: input } }],
        }),
      ),
      ...calls.flatMap(({ id, output, isError }) =>
        output === undefined ? [] : { ...userRow(''), toolResults: [{ tool_use_id: id, text: output, isError }] },
      ),
    ]
  }),
])

/** The facts and the brief of a handoff of these rows or this conversation. */
export function materialOf(given: Row[] | Conversation, seenUpTo = Number.POSITIVE_INFINITY, before = emptyLedger()) {
  const conversation = Array.isArray(given) ? readConversation(given, []) : given
  return {
    conversation,
    exchanges: conversation.exchanges,
    brief: { text: '## Goal\nThe goal.', writer: 'draft', seenUpTo, unseen: 0, tokens: 200_000 },
    ledger: extendLedger(before, conversation),
    source: { session: 'session' },
    setting: { root: '/project', isPlanMode: false },
    numbers: { now: 225_000, threshold: 225_000, thresholdSource: 'the default' },
    tokensBefore: { tokens: 225_000, isEstimate: false },
    threshold: { tokens: 225_000, own: 367_000, overhead: 20_000 },
    instructions: 'Verify before you act.',
  }
}

export const FRESH = { mode: 'fresh-session' }

/** The handoff and its message, as the plugin's pipeline makes them. */
export const madeOf = (material, form: object = FRESH) =>
  makeUnsaved({ context: { growth: [] } }, material, form, material.brief)

export const messageOf = (material, form?: object): string => madeOf(material, form).message

let calls = 0

/** One call and its result. */
export const called = (tool: string, input: Record<string, unknown>, output = 'ok', more: object = {}): Row[] => {
  const tool_use_id = `call-${calls++}`
  return [
    { role: 'assistant', text: '', toolUses: [{ tool_use_id, tool, input }] },
    { ...userRow(''), toolResults: [{ tool_use_id, text: output, isError: false, ...more }] },
  ]
}
