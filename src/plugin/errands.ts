import type { EngineInterface } from 'claude-code'
import { runCompact } from './command.ts'
import { handOffOnRequest } from './fresh/start.ts'
import { transfer } from './fresh/transfer.ts'
import { alert, causeOf } from './log.ts'
import type { Errand, State } from './state.ts'

async function run($: EngineInterface, state: State, errand: Errand): Promise<void> {
  if (errand.kind === 'compact') await runCompact($, state, errand.args)
  if (errand.kind === 'command') await $.command.run({ command: errand.command, args: errand.args })
  if (errand.kind === 'submit') await $.prompt.submit({ text: errand.text, asUser: true })
  if (errand.kind === 'handoff') await handOffOnRequest($, state, errand.focus)
  if (errand.kind === 'transfer') await transfer($, state, errand.prepared)
}

/**
 * Runs errands for the life of the session. The client refuses a command to a hook that it is waiting on, and to that
 * hook's timers until it has returned, which in `-p` is too late: the process is on its way out. This loop began at
 * the session's start, so it can queue a command while such a hook still holds the process.
 */
export async function runErrands($: EngineInterface, state: State): Promise<void> {
  for (;;) {
    await new Promise<void>((wake) => {
      state.wake = wake
    })
    for (const errand of state.errands.splice(0)) {
      const done = run($, state, errand).catch((error) => alert($, state, `The handoff stopped: ${causeOf(error)}.`))
      $.session.waitUntil(done)
    }
  }
}
