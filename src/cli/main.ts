import { ProblemError } from '../shared/problem.ts'
import { printable } from '../shared/text.ts'
import { Cancelled, EXIT, type ExitCode, UsageError } from './command.ts'
import { parseAndRun } from './parse.ts'

function explain(error: unknown): [text: string, code: ExitCode] {
  if (error instanceof Cancelled) return ['Cancelled. Nothing was changed.', EXIT.cancelled]
  if (error instanceof UsageError) return [`carryover: ${error.message}`, EXIT.usage]
  if (error instanceof ProblemError) return [`carryover: ${error.message}\n${error.fix}`, EXIT.failed]
  // The system refused something, and its message names the call and the path.
  if (error instanceof Error && 'syscall' in error) return [`carryover: ${error.message}`, EXIT.failed]
  return [`carryover: this is a bug; please report it.\n${error instanceof Error ? error.stack : error}`, EXIT.failed]
}

// A reader such as `head` may stop early. What is under way still runs to its end.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

process.exitCode = await parseAndRun(process.argv.slice(2)).catch((error: unknown) => {
  const [text, code] = explain(error)
  console.error(printable(text))
  return code
})
