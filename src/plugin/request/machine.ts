// A `/handoff` without a terminal, as a state machine. It sends for `/compact`, which waits in the client's queue.

export type Request =
  | { is: 'none' }
  | { is: 'queued'; focus: string }
  /** A prompt was ahead of `/compact` in the queue, so the client is made to compact before it. */
  | { is: 'forced'; focus: string; isQueued: boolean }
  /** That has happened, and the `/compact` that is still queued has nothing left to do. */
  | { is: 'served' }

export type RequestEvent =
  | { is: 'asked'; focus: string }
  | { is: 'prompted' | 'replied' | 'compacted' }
  /** `/compact` has run, or the client has dropped it. */
  | { is: 'dequeued' }

const NONE: Request = { is: 'none' }

export function requestAfter(request: Request, event: RequestEvent): Request {
  if (event.is === 'asked') return { is: 'queued', focus: event.focus }
  if (request.is === 'queued') {
    if (event.is === 'prompted') return { is: 'forced', focus: request.focus, isQueued: true }
    return { compacted: { is: 'served' as const }, dequeued: NONE, replied: request }[event.is]
  }
  if (request.is === 'forced') {
    const { focus, isQueued } = request
    if (event.is === 'dequeued') return { ...request, isQueued: false }
    if (event.is === 'prompted') return request
    if (!isQueued) return NONE
    // A reply with no compaction before it means that automatic compaction is off.
    return event.is === 'compacted' ? { is: 'served' } : { is: 'queued', focus }
  }
  return event.is === 'dequeued' ? NONE : request
}
