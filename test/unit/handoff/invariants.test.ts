import fc from 'fast-check'
import { micromark } from 'micromark'
import { expect, test } from 'vitest'
import { digestOf } from '../../../src/handoff/brief/digest.ts'
import { inFrame, openEnvelope } from '../../../src/handoff/conversation/envelope.ts'
import { callsIn, isReply } from '../../../src/handoff/conversation/exchange.ts'
import { readConversation } from '../../../src/handoff/conversation/read.ts'
import { userRow } from '../../../src/handoff/conversation/rows.ts'
import { extendLedger } from '../../../src/handoff/ledger/extend.ts'
import { LEDGER_TOKENS, ledgerText } from '../../../src/handoff/ledger/ledger-text.ts'
import { withBurstClipped } from '../../../src/handoff/message/burst.ts'
import { refOfCall, refOfText } from '../../../src/handoff/ref.ts'
import { clip, SMALLEST_CLIP, sum, tokensOf } from '../../../src/handoff/tokens.ts'
import { called, FRESH, madeOf, materialOf, messageOf, rows, text } from './arbitraries.ts'

const RUNS = { numRuns: 80 }
const FRAME = 'This session is being continued from a previous conversation that ran out of context.'

const lastStep = ({ exchanges }) => exchanges.slice(Math.max(0, exchanges.findLastIndex(isReply)))
const inPlace = (material) => ({ mode: 'in-place', tail: { length: lastStep(material).length, tokens: 0 } })
const tagOf = ({ text }) => /«\w+»/.exec(text)[0]

test('whatever came in, the message in place is well formed and within its budgets', () => {
  fc.assert(
    fc.property(rows, fc.nat(30), (given, seenUpTo) => {
      const material = materialOf(given, seenUpTo)
      const message = messageOf(material, inPlace(material))
      // Escapes in a call's input can double what was measured of it.
      expect(tokensOf(message)).toBeLessThan(LEDGER_TOKENS + 2 * 20_000 + 2000)
      expect(message.isWellFormed()).toBe(true)
    }),
    RUNS,
  )
})

test("every message was seen by the brief's writer, is told after the brief, is in the client's tail, or is marked as cut", () => {
  fc.assert(
    fc.property(rows, fc.nat(30), fc.boolean(), (given, seenUpTo, isFresh) => {
      const material = materialOf(given, seenUpTo)
      const after = messageOf(material, isFresh ? FRESH : inPlace(material)).split('## Since the brief')[1] ?? ''
      const tail = isFresh ? [] : lastStep(material)
      const missing = material.exchanges
        .slice(seenUpTo)
        .filter((one) => !tail.includes(one) && !after.includes(tagOf(one)))
      expect(missing.length).toBeLessThanOrEqual(Number(/\[(\d+) messages? cut for room/.exec(after)?.[1] ?? 0))
    }),
    RUNS,
  )
})

test('every cut mark has the ref of a message, a call or the ledger, and an unread prompt has no cut', () => {
  fc.assert(
    fc.property(rows, fc.nat(30), (given, seenUpTo) => {
      const material = materialOf(given, seenUpTo)
      const { exchanges } = material
      const message = messageOf(material)
      const refs = [
        ...exchanges.map(({ text }) => refOfText(text)),
        ...callsIn(exchanges).map(({ id }) => refOfCall(id)),
      ]
      for (const [, ref] of message.matchAll(/characters cut(?:; ref (\w+))?/g))
        expect([...refs, 'ledger']).toContain(ref)
      for (const turn of lastStep(material)) if (turn.typed) expect(message.includes(turn.typed)).toBe(true)
    }),
    RUNS,
  )
})

const FENCES = ['```', '```sh', '````md', '~~~', '~~~ js', '  ```', '# comment', '## Ledger', '', '$& $1', '<summary>']
const markdown = fc
  .tuple(fc.array(fc.oneof(fc.constantFrom(...FENCES), fc.string({ maxLength: 12 })), { maxLength: 12 }), fc.nat(80))
  .map(([lines, length]) => `Start\n${lines.join('\n').slice(0, length)}\nend`)

test('a brief and a prompt with fences of any kind, cut anywhere, stay exact and spoil nothing after them', () => {
  fc.assert(
    fc.property(markdown, markdown, (brief, prompt) => {
      const material = materialOf([userRow(prompt), ...called('Bash', {})])
      material.brief.text = brief
      const message = messageOf(material)
      const html = micromark(message.slice(message.indexOf('\n')))
      const blocks = [...html.matchAll(/<code>([\s\S]*?)\n<\/code>/g)].map(([, code]) =>
        code.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&quot;', '"').replaceAll('&amp;', '&'),
      )
      expect(blocks.slice(0, 2)).toEqual([prompt, brief])
      expect(html).toContain('<h2>Handoff Numbers</h2>')

      const tidied = message.replace(/\n\n+/g, '\n\n').replace('<summary>', 'Summary:')
      const row = inFrame(`${FRAME}\n\n${tidied}\n\nContinue.`, message)
      expect(row).toBe(`${FRAME}\n\n${message}\n\nContinue.`)
      expect(openEnvelope(row)?.reference).toBe('unsaved/handoff-0')
    }),
    { numRuns: 300 },
  )
})

test('a burst is clipped only where it does not fit, and then every result keeps its place and its ref', () => {
  fc.assert(
    fc.property(rows, fc.integer({ min: 0, max: 100_000 }), (given, room) => {
      const ids = new Set(callsIn(lastStep(materialOf(given))).map(({ id }) => id))
      const resultsIn = (some) => some.flatMap((row) => row.toolResults ?? []).filter((one) => ids.has(one.tool_use_id))
      const size = (some) => sum(resultsIn(some).map(({ text }) => tokensOf(text)))
      const clipped = withBurstClipped(given, ids, room)
      expect(clipped === undefined).toBe(size(given) <= Math.max(room, 20_000))
      if (!clipped) return
      expect(size(clipped)).toBeLessThanOrEqual(20_000)
      for (const [index, row] of clipped.entries())
        if (row !== given[index])
          expect(row.toolResults[0].text).toContain(refOfCall(given[index].toolResults[0].tool_use_id))
    }),
    RUNS,
  )
})

test('a digest is within its budget, keeps every prompt, and counts what it leaves out', () => {
  fc.assert(
    fc.property(rows, (given) => {
      const { exchanges } = materialOf(given)
      const digest = digestOf(exchanges, undefined, 14_000)
      const missing = exchanges.filter((one) => !digest.text.includes(tagOf(one)))
      expect(tokensOf(digest.text)).toBeLessThanOrEqual(14_000)
      expect(missing.filter(({ kind }) => kind === 'user')).toEqual([])
      expect(missing).toHaveLength(digest.unseen)
    }),
    RUNS,
  )
})

test.each([10, 60, 400])('a digest of %i steps uses its budget, with tool output', (steps) => {
  const work = Array.from({ length: steps }, (_, step) =>
    called('Bash', { command: `make ${step}` }, `out-${step} `.repeat(900)),
  )
  const { text } = digestOf(materialOf([userRow('Build.'), ...work.flat()]).exchanges, undefined, 14_000)
  expect(tokensOf(text)).toBeGreaterThan(11_000)
  expect(text).toContain(`out-${steps - 1} `)
})

test("the client's tail is not counted twice by the next ledger", () => {
  fc.assert(
    fc.property(rows, fc.nat(30), (given, seenUpTo) => {
      const material = materialOf(given, seenUpTo)
      const { saved, message } = madeOf(material, inPlace(material))
      const next = readConversation([userRow(`${FRAME}\n${message}`)], [])
      next.exchanges.push(...lastStep(material))
      expect(extendLedger(saved.handoff.ledger, next)).toEqual(saved.handoff.ledger)
    }),
    RUNS,
  )
})

test('the fiftieth ledger is within the budget of the first, and keeps an early standing rule', () => {
  let { ledger } = materialOf([userRow('Begin.'), userRow('Never push to main.')])
  for (let round = 0; round < 50; round++) {
    const work = Array.from({ length: 24 }, (_, step) => [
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
    expect(told.ledger).toContain(`item ${round}.23,`)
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
