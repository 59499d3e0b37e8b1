import { expect, test } from 'vitest'
import { requestAfter } from '../../../src/plugin/request/machine.ts'

const statesAfter = (events: string): string => {
  let request = requestAfter({ is: 'none' }, { is: 'asked', focus: 'the parser' })
  return events
    .split(' ')
    .map((is) => {
      request = requestAfter(request, { is })
      if ('focus' in request) expect(request.focus).toBe('the parser')
      return request.is
    })
    .join(' ')
}

test.each([
  ['its /compact runs', 'compacted dequeued', 'served none'],
  ['a prompt is ahead of it in the queue', 'prompted compacted replied dequeued', 'forced served served none'],
  ['the client drops it, and a prompt follows', 'prompted dequeued compacted', 'forced forced none'],
  ['automatic compaction is off', 'prompted replied compacted dequeued', 'forced queued served none'],
  ['it is dropped, with automatic compaction off', 'prompted dequeued replied', 'forced forced none'],
  ['it is dropped, and nothing follows', 'dequeued prompted compacted', 'none none none'],
])('a /handoff without a terminal, where %s', (_, events, states) => expect(statesAfter(events)).toBe(states))
