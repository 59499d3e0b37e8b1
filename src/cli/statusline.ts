// Claude Code runs this at every redraw of its status line, so it loads as little as it can.
import { spawnSync } from 'node:child_process'
import { existsSync, fstatSync, readFileSync, writeFileSync } from 'node:fs'
import { nodeHost } from '../../platforms/node/host.ts'
import { statusLink } from '../viewer/status-link.ts'
import { EXIT, type ExitCode } from './errors.ts'

/** What Claude Code says of the session. A person who tries the command in a terminal is not waited for. */
function readInput(): Buffer {
  try {
    return fstatSync(0).isCharacterDevice() ? Buffer.alloc(0) : readFileSync(0)
  } catch {
    return Buffer.alloc(0)
  }
}

/** Runs the user's command. A single word that is not a file is a line for the shell, as in the setting itself. */
async function runTheirs([program = '', ...args]: string[], input: Buffer): Promise<{ text: string; isOk: boolean }> {
  const shell = args.length === 0 && /\W/.test(program) && !existsSync(program)
  const options = { input, shell, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true } as const
  const { stdout, status } = spawnSync(program, args, { ...options, stdio: [...options.stdio] })
  if (stdout) return { text: String(stdout), isOk: status === 0 }
  // It did not start. On Windows that is so for `npx` and for scripts, which execa knows how to run.
  const { execa } = await import('execa')
  const retry = await execa(program, args, { ...options, reject: false, stripFinalNewline: false })
  if (retry.exitCode === undefined) console.error(`carryover: ${retry.shortMessage}`)
  return { text: retry.stdout ?? '', isOk: !retry.failed }
}

async function ourLink(input: Buffer): Promise<string | undefined> {
  try {
    return await statusLink(nodeHost().configFolder, JSON.parse(String(input)).session_id)
  } catch {
    return undefined
  }
}

export async function run(command: string[]): Promise<ExitCode> {
  const input = readInput()
  const { text, isOk } = command.length > 0 ? await runTheirs(command, input) : { text: '', isOk: true }
  const link = await ourLink(input)
  const theirs = text.trimEnd()
  writeFileSync(1, link ? `${theirs && `${theirs} · `}${link}\n` : text)
  return isOk ? EXIT.done : EXIT.failed
}
