import { Argument, CommanderError, Option, Command as Parser } from 'commander'
import { VERSION } from '../policy/identity.ts'
import { COMMANDS, type Command, type Flag } from './commands.ts'
import { EXIT, type ExitCode } from './errors.ts'

function optionOf(flag: Flag): Option {
  const option = new Option(flag.syntax, flag.help).makeOptionMandatory(flag.isRequired ?? false)
  if (flag.choices) option.choices(flag.choices)
  if (flag.default) option.default(flag.default)
  if (flag.isRepeatable) option.argParser((value, earlier: string[] = []) => [...earlier, value])
  return option
}

function declare(parent: Parser, command: Command, finish: (code: ExitCode) => void): void {
  const parser = parent.command(command.name, { isDefault: command.isDefault ?? false }).description(command.help)
  for (const { syntax, help, choices } of command.operands ?? []) {
    const argument = new Argument(syntax, help)
    parser.addArgument(choices ? argument.choices(choices) : argument)
  }
  for (const flag of command.flags ?? []) parser.addOption(optionOf(flag))
  for (const child of command.commands ?? []) declare(parser, child, finish)
  const { load } = command
  if (load) parser.action(async (...args) => finish(await (await load()).run(...(args as never[]))))
}

/** Runs the command that the words name. */
export async function parseAndRun(words: string[]): Promise<ExitCode> {
  let code: ExitCode = EXIT.done
  const program = new Parser('carryover')
    .description("Replaces Claude Code's compaction with a handoff.")
    .version(VERSION)
    .showHelpAfterError('Run "carryover --help" for the commands and their flags.')
    .exitOverride()
  for (const command of COMMANDS) {
    declare(program, command, (finished) => {
      code = finished
    })
  }
  try {
    await program.parseAsync(words, { from: 'user' })
    return code
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage
    throw error
  }
}
