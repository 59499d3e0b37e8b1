// The client refuses a command to a hook that it is waiting on, and to that hook's timers until it has returned, which
// in `-p` is too late: the process is on its way out. A loop that began at the session's start can still queue one.
import type { EngineInterface } from 'claude-code'

type Work = () => Promise<unknown>

const queue: Work[] = []
let wake = (): void => {}

/** Has the loop do this work, apart from the hook that asks for it. */
export function defer(work: Work): void {
  queue.push(work)
  wake()
}

/** Runs for the life of the session. */
export async function runDeferred($: EngineInterface, onError: (error: unknown) => unknown): Promise<void> {
  for (;;) {
    await new Promise<void>((resolve) => {
      wake = resolve
    })
    for (const work of queue.splice(0)) $.session.waitUntil(work().catch(onError))
  }
}
