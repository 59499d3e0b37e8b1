// The shape of a row in the table of commands.
import type { ExitCode } from './errors.ts'

export interface Flag {
  /** As help prints it: `--root <dir>`. */
  syntax: string
  help: string
  choices?: readonly string[]
  default?: string
  isRepeatable?: true
  isRequired?: true
}

export interface Operand {
  /** As help prints it: `<format>`, `[id]` or `[command...]`. */
  syntax: string
  help: string
  choices?: readonly string[]
}

/** Takes the operands in order and then the flags, by camel-cased name. It never exits the process. */
export type Action = (...args: never[]) => Promise<ExitCode>

export interface Command {
  name: string
  help: string
  isDefault?: true
  operands?: readonly Operand[]
  flags?: readonly Flag[]
  commands?: readonly Command[]
  load?: () => Promise<{ run: Action }>
}
