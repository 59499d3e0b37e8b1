import { type Developer, SESSION } from './developer.ts'
import { bash, type Reply, say } from './replies.ts'
import type { RunOptions, Sandbox } from './sandbox.ts'

/** Past the default threshold and below the client's own. */
export const FULL = 230_000

/** Two steps, the second of which fills the context. The client takes a first reply's size for its fixed overhead. */
export const fillUp = (tokens = FULL): Reply[] => [bash('true'), bash('true', { tokens })]

/** Whether the user's next long conversation is handed off: one brief, no built-in summary, and the task finished. */
export async function handsOff(box: Sandbox, options?: RunOptions): Promise<boolean> {
  const before = box.api.requests.length
  box.api.story(...fillUp(), say('Finished.'))
  const { stdout } = await box.claude(['-p', 'Do the long task.', '--allowedTools', 'Bash'], options)
  const askers = box.api.requests.slice(before).map(({ asker }) => asker)
  const isHandedOff =
    box.api.last.text.includes('<carryover-handoff') && askers.filter((asker) => asker === 'fork').length === 1
  return isHandedOff && !askers.includes('summary') && stdout.includes('Finished.')
}

/** Runs `claude -p /handoff` so many times, each after a turn of one conversation, and counts its compactions. */
export async function compactionsAfter(dev: Developer, runs: number): Promise<number> {
  for (let run = 0; run < runs; run++) {
    await dev.asks('Work.')
    await dev.asks('/handoff')
  }
  return dev.box.read(`~/.claude/projects/-project/${SESSION}.jsonl`).split('"subtype":"compact_boundary"').length - 1
}
