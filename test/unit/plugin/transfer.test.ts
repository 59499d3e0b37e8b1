import fc from 'fast-check'
import { expect, test } from 'vitest'
import { WORKING_TOKENS } from '../../../src/handoff/threshold.ts'
import {
  dueAt,
  heldBy,
  isPaused,
  NO_TRANSFER,
  type TransferEvent,
  transferAfter,
} from '../../../src/plugin/transfer/machine.ts'

const after = (...events: TransferEvent[]) => events.reduce(transferAfter, NO_TRANSFER)
const begun = (held?): TransferEvent => ({ is: 'begun', stop: new AbortController(), held })
const typed = (text: string): TransferEvent => ({ is: 'held', more: { typed: [text] } })
const SAVED: TransferEvent = { is: 'saved', isAsked: false }
const ENDED: TransferEvent = { is: 'ended' }
const UNATTENDED = [begun(), SAVED, ENDED]
const isPausedAfter = (...events: TransferEvent[]) =>
  isPaused({ transfer: after(...events), options: { maxConsecutiveHandoffs: 2 } })

test('it goes from refusing calls to writing, to clearing, and back to idle', () => {
  const events: TransferEvent[] = [{ is: 'refused' }, begun(), SAVED, ENDED]
  expect(events.map((_, at) => after(...events.slice(0, at + 1)).is)).toEqual([
    'refusing',
    'writing',
    'clearing',
    'idle',
  ])
})

test('what arrives before and after the save is held in order, through the end of the old conversation', () => {
  const command = { command: 'review', args: 'the lexer' }
  const more: TransferEvent = { is: 'held', more: { news: ['A task ended.'], commands: [command] } }
  expect(heldBy(after(begun(), typed('One.'), more, SAVED, { is: 'left' }, typed('Two.')))).toEqual({
    typed: ['One.', 'Two.'],
    commands: [command],
    news: ['A task ended.'],
    shell: [],
  })
})

test('a second start, or a late refusal, changes nothing of the one under way', () => {
  const writing = after(begun(), typed('One.'))
  expect(transferAfter(writing, begun())).toBe(writing)
  expect(transferAfter(writing, { is: 'refused' })).toBe(writing)
})

test('after a reload it takes over what the old copy held, and the next one starts empty', () => {
  const held = { typed: ['One.'], commands: [], news: [], shell: [] }
  expect(heldBy(after(begun(held), typed('Two.')))?.typed).toEqual(['One.', 'Two.'])
  expect(heldBy(after(begun(held), ENDED, typed('Late.'), begun()))?.typed).toEqual([])
})

test('leaving the conversation ends the refusals, and the wait after a failure', () => {
  expect(after({ is: 'refused' }, { is: 'left' })).toEqual(NO_TRANSFER)
  expect(after(begun(), { is: 'ended', failedAt: 230_000 }, { is: 'left' })).toEqual(NO_TRANSFER)
})

test('the next is due at the threshold, but only once the context has grown from its start or from a failure', () => {
  expect(dueAt(NO_TRANSFER, 225_000, 30_000)).toBe(225_000)
  expect(dueAt(NO_TRANSFER, 60_000, 50_000)).toBe(50_000 + WORKING_TOKENS)
  expect(dueAt(after(begun(), { is: 'ended', failedAt: 230_000 }), 225_000)).toBe(230_000 + WORKING_TOKENS)
})

test('two in a row pause it, unless the user typed, asked for one, or one failed before its save', () => {
  expect(isPausedAfter(...UNATTENDED, ...UNATTENDED)).toBe(true)
  expect(isPausedAfter(...UNATTENDED, ...UNATTENDED, { is: 'left' })).toBe(true)
  expect(isPausedAfter(...UNATTENDED, ...UNATTENDED, { is: 'typed' })).toBe(false)
  expect(isPausedAfter(...UNATTENDED, begun(), typed('One.'), SAVED, ENDED, ...UNATTENDED)).toBe(false)
  expect(isPausedAfter(...UNATTENDED, begun(), { is: 'saved', isAsked: true }, ENDED, ...UNATTENDED)).toBe(false)
  expect(isPausedAfter(...UNATTENDED, begun(), { is: 'ended', failedAt: 1 })).toBe(false)
})

test('whatever happens before its end, no held prompt is lost, doubled or moved', () => {
  const others = fc.constantFrom<TransferEvent>(begun(), SAVED, { is: 'typed' }, { is: 'refused' }, { is: 'left' })
  fc.assert(
    fc.property(fc.array(fc.oneof(others, fc.string())), (steps) => {
      const transfer = after(begun(), ...steps.map((step) => (typeof step === 'string' ? typed(step) : step)))
      expect(heldBy(transfer)?.typed).toEqual(steps.filter((step) => typeof step === 'string'))
    }),
  )
})
