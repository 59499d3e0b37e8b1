import fc from 'fast-check'
import { expect, test } from 'vitest'
import { digestOf } from '../../../src/handoff/brief/digest.ts'
import { keyOf } from '../../../src/handoff/conversation/exchange.ts'
import { readConversation } from '../../../src/handoff/conversation/read.ts'
import { rowsOf, userRow } from '../../../src/handoff/conversation/rows.ts'
import { tokensOfExchanges } from '../../../src/handoff/conversation/sizes.ts'
import { extendLedger } from '../../../src/handoff/ledger/extend.ts'
import { LEDGER_TOKENS, ledgerText } from '../../../src/handoff/ledger/ledger-text.ts'
import { compose } from '../../../src/handoff/message/message.ts'
import { clip, SMALLEST_CLIP, tokensOf } from '../../../src/handoff/tokens.ts'
import { refusalOf, requestOf } from '../../harness/requests.ts'
import { ADDRESS, called, materialOf, rows, text } from './arbitraries.ts'

const form = fc.record({
  room: fc.integer({ min: 8000, max: 200_000 }),
  isOneText: fc.boolean(),
  keepsMedia: fc.boolean(),
})
const RUNS = { numRuns: 120 }

const requestFor = (context) =>
  requestOf(
    JSON.stringify({
      model: 'model',
      messages: rowsOf([{ kind: 'user', text: context.message }, ...context.tail]).map(
        ({ role, text, toolUses, toolResults = [] }) => ({
          role,
          content: [
            ...(text ? [{ type: 'text', text }] : []),
            ...toolUses.map(({ tool_use_id: id, tool: name, input }) => ({ type: 'tool_use', id, name, input })),
            ...toolResults.map(({ tool_use_id, text: content }) => ({ type: 'tool_result', tool_use_id, content })),
          ],
        }),
      ),
    }),
  )

test('whatever came in, the new context is a valid conversation within its room', () => {
  let composed = 0
  fc.assert(
    fc.property(rows, fc.nat(30), form, (given, seenUpTo, shape) => {
      const context = compose(materialOf(given, seenUpTo), ADDRESS, shape)
      if (!context) return void expect(shape.room).toBeLessThan(25_000)
      composed++
      const request = requestFor(context)
      expect(refusalOf(request, shape.room)).toBeUndefined()
      expect(tokensOf(context.message) + tokensOfExchanges(context.tail)).toBeLessThanOrEqual(shape.room)
      expect(request.text.isWellFormed()).toBe(true)
    }),
    RUNS,
  )
  expect(composed).toBeGreaterThan(RUNS.numRuns * 0.9)
})

test("every message was seen by the brief's writer, is carried after the brief, or is marked as cut", () => {
  fc.assert(
    fc.property(rows, fc.nat(30), form, (given, seenUpTo, shape) => {
      const material = materialOf(given, seenUpTo)
      const context = compose(material, ADDRESS, shape)
      fc.pre(context !== undefined)
      const after = requestFor(context).text.split('The brief stops here.')[1]
      const missing = material.exchanges.slice(seenUpTo).filter(({ text }) => !after.includes(/«\w+»/.exec(text)[0]))
      expect(missing.length).toBeLessThanOrEqual(Number(/\[(\d+) messages? cut for room/.exec(after)?.[1] ?? 0))
    }),
    RUNS,
  )
})

test('a digest is within its budget, keeps every prompt, and counts what it leaves out', () => {
  fc.assert(
    fc.property(rows, (given) => {
      const { exchanges } = materialOf(given)
      const digest = digestOf(exchanges, 14_000)
      const missing = exchanges.filter(({ text }) => !digest.text.includes(/«\w+»/.exec(text)[0]))
      expect(tokensOf(digest.text)).toBeLessThanOrEqual(14_000)
      expect(missing.filter(({ kind }) => kind === 'user')).toEqual([])
      expect(missing).toHaveLength(digest.unseen)
    }),
    RUNS,
  )
})

test('a carried tail is not counted twice by the next ledger', () => {
  fc.assert(
    fc.property(rows, fc.nat(30), form, (given, seenUpTo, shape) => {
      const material = materialOf(given, seenUpTo)
      const context = compose(material, ADDRESS, shape)
      fc.pre(context !== undefined)
      const stored = { ...material.ledger, carried: context.tail.map(keyOf) }
      const next = readConversation([userRow(context.message), ...rowsOf(context.tail)], [])
      expect({ ...extendLedger(stored, next), lastReply: stored.lastReply }).toEqual(stored)
    }),
    RUNS,
  )
})

test('the twentieth ledger is within the budget of the first, and keeps an early standing rule', () => {
  let { ledger } = materialOf([userRow('Begin.'), userRow('Never push to main.')])
  for (let round = 0; round < 20; round++) {
    const work = Array.from({ length: 60 }, (_, step) => [
      userRow(`Now look at item ${round}.${step}, and tell me what it is for.`),
      ...called('Write', { file_path: `/project/src/module-${round}/file-${step}.ts` }),
      ...called(
        'Bash',
        { command: 'git commit' },
        `[main ${(0x1000000 + round * 100 + step).toString(16)}] Step ${step}`,
      ),
    ])
    const material = materialOf([userRow(`${round} ${'pasted log '.repeat(5000)}`), ...work.flat()], 0, ledger)
    ledger = material.ledger
    const told = ledgerText(ledger, material.setting, LEDGER_TOKENS)
    expect(tokensOf(told.firstPrompt + told.ledger)).toBeLessThanOrEqual(LEDGER_TOKENS)
    expect(told.ledger).toContain('Never push to main.')
    expect(told.ledger).toContain(`item ${round}.59,`)
  }
  expect(ledger.editedFiles).toHaveLength(1200)
})

test('a clipped text is within its limit, well formed, and marked', () => {
  fc.assert(
    fc.property(text, fc.integer({ min: SMALLEST_CLIP, max: 5000 }), (given, limit) => {
      const clipped = clip(given, limit)
      expect(tokensOf(clipped)).toBeLessThanOrEqual(limit)
      expect(clipped.isWellFormed()).toBe(true)
      expect(clipped === given || clipped.includes('characters cut')).toBe(true)
    }),
  )
})
