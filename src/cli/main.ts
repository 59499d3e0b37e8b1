#!/usr/bin/env node
import { Problem } from '../../platforms/problem.ts'
import { Cancelled, EXIT, type ExitCode, UsageError } from './errors.ts'
import { parseAndRun } from './parse.ts'

function explain(error: unknown): [text: string, code: ExitCode] {
  if (error instanceof Cancelled) return ['Cancelled. Nothing was changed.', EXIT.cancelled]
  if (error instanceof UsageError) return [`carryover: ${error.message}`, EXIT.usage]
  if (error instanceof Problem) return [`carryover: ${error.message}\n${error.mend}`, EXIT.failed]
  return [`carryover: this is a bug; please report it.\n${error instanceof Error ? error.stack : error}`, EXIT.failed]
}

process.exitCode = await parseAndRun(process.argv.slice(2)).catch((error: unknown) => {
  const [text, code] = explain(error)
  console.error(text)
  return code
})
