// A day's work as three handoffs, for looking at pages. The manual's picture shows the second.
import { type Site, store } from './stored-handoffs.ts'

const briefOf = (goal: string, step: string) => `## Goal

${goal}

## Constraints

- Never push to \`main\`; open a pull request.
- Keep the old \`retry_count\` column until the March release.

## State of the work

Retries now go through the queue. **One test fails**: a timeout from the bank is retried twice in the same minute.

\`\`\`ts title="src/billing/retry.ts"
// Doubles up to an hour.
const wait = Math.min(2 ** attempt * 60, 3600)
\`\`\`

## Decisions

| Choice | Why |
|---|---|
| A key of \`invoice \\| attempt\` | The bank refuses a second charge with the same key |
| Five attempts | The user's answer |

## Dead ends

${'- A lock on the invoice row held the worker for as long as the bank took to answer.\n'.repeat(6)}
## Next step

${step}`

export async function realisticRun(
  site: Site,
  goal = 'Move the invoice retries to the job queue without charging anyone twice.',
) {
  const files = Array.from(
    { length: 23 },
    (_, at) => `${site.root}/src/billing/${['retry', 'queue', 'invoice'][at % 3]}-${at}.ts`,
  )
  const log = Array.from({ length: 400 }, (_, at) => `09:14:${at} worker-2 charge failed: timeout`).join('\n')
  const ledger = {
    firstPrompt: 'Our invoice retries run from cron and sometimes charge twice. Move them to the job queue.',
    words: [
      'Show me the plan before you write code.',
      `Here is last night's log:\n${log}`,
      'אל תמחק את הקובץ queue.ts לעולם!',
      'Five attempts is enough.',
    ].map((text) => ({ text })),
    pins: ['Never run a migration against staging.'],
    editedFiles: files,
    fileStates: files.map((path, at) => ({ path, state: at < 20 ? 'committed' : 'uncommitted' })),
    commits: ['Add the retry job', 'Give each charge a key', 'Drop the cron entry'].map((subject, at) => ({
      hash: `4f1c9a${at}`,
      subject,
    })),
    commands: [
      {
        command: 'npm test',
        runs: 7,
        outcome: 'failed',
        error: 'retry.test.ts: expected 1 charge, got 2',
        ref: '00000000',
      },
    ],
    todos: [
      'Retry a timeout once per window',
      'Add a metric for abandoned invoices',
      'Update the runbook',
      'Open the pull request',
    ].map((text, at) => ({ id: '', text, status: at ? 'pending' : 'in_progress' })),
    branch: 'queue-retries',
  }
  const step =
    'Make `scheduleRetry` skip an invoice that already has a job in this window, then run the retry tests again.'
  const first = await store(site, 'handoff-20270102T091500Z', { goal: 'Find out why invoices are charged twice.' })
  const tokensAfter = { tokens: 22_000, isEstimate: false }
  const second = await store(site, 'handoff-20270102T114200Z', {
    after: first,
    ledger,
    tokensAfter,
    brief: { text: briefOf(goal, step) },
  })
  const third = await store(site, 'handoff-20270102T150800Z', {
    after: second,
    ledger,
    goal: 'Update the runbook and open the pull request.',
  })
  return [first, second, third]
}
