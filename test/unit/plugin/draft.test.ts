import fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { userRow } from '../../../src/handoff/conversation/rows.ts'
import { takeDraft } from '../../../src/plugin/draft/draft.ts'
import {
  draftAfter,
  isDue,
  isOf,
  isWorthAwaiting,
  NO_DRAFT,
  printOf,
  writtenOf,
} from '../../../src/plugin/draft/machine.ts'
import { write, writeNow } from '../../../src/plugin/draft/writers.ts'
import { newState } from '../../../src/plugin/state.ts'
import { readOptions } from '../../../src/product/options.ts'
import { called, materialOf } from '../handoff/arbitraries.ts'

const at = (tokens: number, hasTurnEnded = false) => ({ tokens, threshold: 225_000, hasTurnEnded })
const written = (text: string) => ({ brief: { text, tokens: 206_000 }, length: 0, print: '' })
const fold = (events: object[], draft = NO_DRAFT) => events.reduce(draftAfter, draft)
const finished = (text: string, writing = {}) => [
  { is: 'begun', tokens: 206_000, writing },
  { is: 'ended', writing, attempt: written(text) },
]

describe('the draft', () => {
  test.each([
    [204_999, false, false],
    [205_000, false, true],
    [225_000, false, false],
    [225_000, true, true],
  ])('at %i tokens, with the turn ended: %s, the first is due: %s', (tokens, hasTurnEnded, due) =>
    expect(isDue(NO_DRAFT, at(tokens, hasTurnEnded))).toBe(due),
  )

  test('another is due only once the user has typed, or more has followed than the message can tell', () => {
    const ready = fold(finished('One'))
    const steps = (count: number) => fold(Array(count).fill({ is: 'stepped' }), ready)
    expect(isDue(steps(40), at(224_000))).toBe(false)
    expect(isDue(steps(41), at(224_000))).toBe(true)
    expect(isDue(ready, at(226_001, true))).toBe(true)
    expect(isDue(fold([{ is: 'typed' }], ready), at(207_000))).toBe(true)
  })

  test('the newest that is finished stands while the next is written, and if that fails', () => {
    const writing = {}
    const second = fold([...finished('One'), { is: 'begun', tokens: 210_000, writing }])
    expect(writtenOf(second).brief.text).toBe('One')
    expect(fold([{ is: 'ended', writing, attempt: { failure: 'No' } }], second)).toMatchObject({
      is: 'ready',
      written: written('One'),
    })
    expect(writtenOf(fold([{ is: 'ended', writing, attempt: written('Two') }], second)).brief.text).toBe('Two')
  })

  test('one under way is not awaited where it could not be used', () => {
    const writing = fold([{ is: 'begun', tokens: 206_000, writing: { focus: 'the hook' } }])
    const typed = fold([{ is: 'typed' }], writing)
    expect(isWorthAwaiting(writing, { focus: 'the hook', isAsked: true })).toBe(true)
    expect(isWorthAwaiting(writing, { focus: 'another', isAsked: false })).toBe(false)
    expect(isWorthAwaiting(typed, { focus: 'the hook', isAsked: false })).toBe(true)
    expect(isWorthAwaiting(typed, { focus: 'the hook', isAsked: true })).toBe(false)
  })

  test('a writer that ends after its context has gone changes nothing', () => {
    const [begun, ended] = finished('Late')
    expect(fold([begun, { is: 'dropped' }, ended])).toEqual(NO_DRAFT)
    expect(fold([begun, { is: 'dropped' }, { ...begun, writing: {} }, ended])).toMatchObject({
      is: 'writing',
      written: undefined,
    })
  })

  test("a stored one keeps its count, and never replaces this process's own", () => {
    const found = { is: 'found', written: written('Stored'), count: 3 }
    expect(isDue(fold([found]), at(210_000))).toBe(false)
    expect(isDue(fold([{ ...found, count: 1 }]), at(210_000))).toBe(true)
    expect(writtenOf(fold([...finished('Own'), found])).brief.text).toBe('Own')
  })

  test('whatever happens, one context has one writer at a time and three in all', () => {
    const happening = fc.constantFrom('reply', 'typed', 'succeed', 'fail')
    fc.assert(
      fc.property(fc.array(happening, { maxLength: 150, size: 'max' }), (happenings) => {
        let [draft, begun, running] = [NO_DRAFT, 0, 0]
        for (const what of happenings) {
          if (what === 'typed') draft = draftAfter(draft, { is: 'typed' })
          else if (what === 'reply') draft = draftAfter(draft, { is: 'stepped' })
          else if (draft.is === 'writing') {
            const attempt = what === 'fail' ? { failure: 'No' } : written('Yes')
            draft = draftAfter(draft, { is: 'ended', writing: draft.writing, attempt })
            running--
          }
          if (what !== 'reply' || !isDue(draft, at(210_000))) continue
          draft = draftAfter(draft, { is: 'begun', tokens: 210_000, writing: {} })
          expect([++running, ++begun <= 3]).toEqual([1, true])
        }
      }),
    )
  })

  test('it is of a conversation that has only grown, and not of one that was rewound', () => {
    const rows = [userRow('Begin.'), ...called('Bash', {}), userRow('Try a wrong turn.')]
    const of = (some) => materialOf(some).exchanges
    const draft = { length: 3, print: printOf(of(rows)) }
    expect(isOf(draft, of([...rows, ...called('Bash', {})]))).toBe(true)
    expect(isOf(draft, of(rows.slice(0, -1)))).toBe(false)
    expect(isOf(draft, of([...rows.slice(0, -1), userRow('Take the right turn.')]))).toBe(false)
  })
})

describe('a writer that hangs', () => {
  const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))
  const hangs = (_, { signal }) =>
    new Promise((resolve) => signal?.addEventListener('abort', () => resolve({ isAnswered: false, reason: 'aborted' })))
  const $ = {
    model: { fork: hangs, complete: hangs },
    clock: { after: (ms, work) => ((timer) => ({ cancel: () => clearTimeout(timer) }))(setTimeout(work, ms)) },
    env: { get: () => sleep(2000) },
    fs: { read: () => Promise.reject(new Error('ENOENT')) },
    session: { waitUntil() {} },
  }
  const state = newState(readOptions({}).options)
  const { conversation, numbers } = materialOf([userRow('Begin.'), ...called('Bash', {})])

  /** What the work has given after this many seconds. */
  async function givenAfter(seconds: number, work: () => Promise<unknown>) {
    vi.useFakeTimers()
    const given = vi.fn()
    void work().then(given)
    await vi.advanceTimersByTimeAsync(seconds * 1000)
    return given.mock.lastCall?.[0]
  }
  afterEach(() => void vi.useRealTimers())

  test.each([
    ['fork', 90],
    ['haiku', 60],
  ])('is given up when somebody waits for it: %s after %i s', async (writer, seconds) => {
    const work = () => writeNow($, state, writer, { conversation, numbers })
    expect(await givenAfter(seconds - 1, work)).toBeUndefined()
    expect(await givenAfter(seconds, work)).toEqual({ failure: `it gave no answer in ${seconds} s` })
  })

  test('has no limit in the background, and is awaited for five minutes at the threshold', async () => {
    expect(await givenAfter(3600, () => write($, state, 'fork', { conversation, numbers }))).toBeUndefined()
    const writing = { attempt: new Promise(() => {}), hurry() {} }
    const work = () =>
      takeDraft($, { ...state, draft: fold([{ is: 'begun', tokens: 0, writing }]) }, () => true, { isAsked: false })
    expect(await givenAfter(299, work)).toBeUndefined()
    expect(await givenAfter(302, work)).toEqual({ failure: 'it gave no answer in 300 s' })
  })
})
