import { expect, test } from 'vitest'
import { chooseThreshold, withRoomToWork } from '../../../src/handoff/threshold.ts'

const large = { modelWindow: 1_000_000, window: 400_000, reserve: 33_000 }
const small = { modelWindow: 200_000, window: 200_000, reserve: 33_000 }

test.each([
  ['claude-sonnet-5', large, undefined, 225_000],
  ['claude-fable-5', large, undefined, 225_000],
  ['claude-haiku-4-5', small, undefined, 100_000],
  ['claude-sonnet-4-5', small, undefined, 160_000],
  ['claude-sonnet-4-5', small, 500_000, 160_000],
  ['claude-opus-5', { ...large, window: 133_000, chosenBy: 'the user' }, 300_000, 100_000],
  ['claude-opus-5', { ...large, window: 333_000, chosenBy: 'the user' }, undefined, 300_000],
])('the threshold of %s, in %j and pinned at %s, is %i', (model, window, tokens, expected) => {
  expect(chooseThreshold({ model, ...window }, tokens && { tokens, source: 'pinned' }).tokens).toBe(expected)
})

test.each([
  ['there is room', 60_000, 60_000, false, 100_000],
  ['the overhead leaves too little', 60_001, 60_001, false, 167_000],
  ['this context began large', 30_000, 90_000, false, 130_000],
  ["it began near the client's own", 30_000, 150_000, false, 167_000],
  ['the user chose short contexts', 80_000, 80_000, true, 100_000],
  ['not even those fit', 80_001, 80_001, true, 167_000],
])('a threshold of 100,000 where %s', (_, overhead, start, isPinned, expected) => {
  expect(withRoomToWork({ tokens: 100_000, source: '' }, 167_000, { overhead, start }, isPinned).tokens).toBe(expected)
})
