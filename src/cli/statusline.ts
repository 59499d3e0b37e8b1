// Claude Code runs this at every redraw of its status line, so it loads as little as it can.
import { type SpawnSyncOptions, spawnSync } from 'node:child_process'
import { configFolderOf, exists, nodeFiles } from '../../platforms/node/files.ts'
import { printAtOnce, readInput } from '../../platforms/node/programs.ts'
import { statusLink } from '../viewer/status-link.ts'
import { EXIT, type ExitCode } from './command.ts'

const PLAIN_WORD = /^[\w@:./=-]+$/

/** Runs the user's command. A single word that is not a file is a line for the shell, as in the setting itself. */
async function runTheirs(command: string[], input: Buffer): Promise<{ text: string; isOk: boolean }> {
  const [program = '', ...args] = command
  const options: SpawnSyncOptions = { input, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true }
  const inShell = () => spawnSync(command.join(' '), { ...options, shell: true })
  const isLine = args.length === 0 && !PLAIN_WORD.test(program) && !(await exists(program))
  let outcome = isLine ? inShell() : spawnSync(program, args, options)
  // On Windows only the shell can start `npx` and its like.
  if (!outcome.pid && command.every((word) => PLAIN_WORD.test(word))) outcome = inShell()
  if (!outcome.pid) console.error(`carryover: ${program} could not be started: ${outcome.error?.message}`)
  return { text: String(outcome.stdout ?? ''), isOk: outcome.status === 0 }
}

async function ourLink(input: Buffer): Promise<string | undefined> {
  try {
    return await statusLink({ files: nodeFiles, configFolder: configFolderOf() }, JSON.parse(String(input)).session_id)
  } catch {
    return undefined
  }
}

export async function run(command: string[]): Promise<ExitCode> {
  const input = readInput()
  const { text, isOk } = command.length > 0 ? await runTheirs(command, input) : { text: '', isOk: true }
  const link = await ourLink(input)
  const theirs = text.trimEnd()
  printAtOnce(link ? `${theirs && `${theirs} · `}${link}\n` : text)
  return isOk ? EXIT.done : EXIT.failed
}
