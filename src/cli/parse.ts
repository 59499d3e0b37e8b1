import { Argument, CommanderError, Option, Command as Parser } from 'commander'
import { VERSION } from '../product/identity.ts'
import type { Command, Flag } from './command.ts'
import { EXIT, type ExitCode } from './command.ts'
import { COMMANDS, PROGRAM } from './commands.ts'

function optionOf(flag: Flag): Option {
  const option = new Option(flag.syntax, flag.help).makeOptionMandatory(flag.isRequired ?? false)
  if (flag.choices) option.choices(flag.choices)
  if (flag.default) option.default(flag.default)
  if (flag.isRepeatable) option.argParser((value, earlier: string[] = []) => [...earlier, value])
  return option
}

/** `words` are those after the parent's name. */
function declare(parent: Parser, command: Command, words: string[], finish: (code: ExitCode) => void): void {
  // A word that is no flag was meant as a command: it gets "did you mean", and not the default command's complaint.
  const isDefault = Boolean(command.isDefault) && (words[0]?.startsWith('-') ?? true)
  const help = command.isDefault ? `${command.help} (the default)` : command.help
  const parser = parent.command(command.name, { isDefault }).description(help)
  for (const { syntax, help, choices } of command.operands ?? []) {
    const argument = new Argument(syntax, help)
    parser.addArgument(choices ? argument.choices(choices) : argument)
  }
  for (const flag of command.flags ?? []) parser.addOption(optionOf(flag))
  for (const child of command.commands ?? []) declare(parser, child, words.slice(1), finish)
  const { load } = command
  if (load) parser.action(async (...args) => finish(await (await load()).run(...(args as never[]))))
}

/** Runs the command that the words name. */
export async function parseAndRun(words: string[]): Promise<ExitCode> {
  let code: ExitCode = EXIT.done
  const program = new Parser(PROGRAM.name)
    .description(PROGRAM.help)
    .version(VERSION)
    .showHelpAfterError('Run "carryover --help" for the commands and their flags.')
    .exitOverride()
  for (const command of COMMANDS) {
    declare(program, command, words, (finished) => {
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
