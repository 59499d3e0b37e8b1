// What every command shares: the shape of its row in the table, and how it ends.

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

export const EXIT = { done: 0, failed: 1, usage: 2, leftToPerson: 3, cancelled: 130 } as const

export type ExitCode = (typeof EXIT)[keyof typeof EXIT]

/** The command line is wrong or incomplete. The message names the flag that fixes it. */
export class UsageError extends Error {}

/** The user backed out before anything was changed. */
export class Cancelled extends Error {}
