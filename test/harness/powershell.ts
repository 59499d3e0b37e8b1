import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { newMachine } from './index.ts'
import type { Outcome, Sandbox } from './sandbox.ts'

const QUIET = {
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
}

/** The scripts look for Get-Acl at each path, and here that is a slow search which finds nothing. */
export const QUICKLY = 'function Get-Command {}'

let home: string | undefined

/** A machine that has the PowerShell which is on this one's PATH. */
export function newMachineWithPowerShell(): Promise<Sandbox> {
  const env = { ...process.env, ...QUIET }
  // Some builds start from a wrapper that fails when it is reached through a link.
  const ask = '"$(readlink -f "$(command -v pwsh)")" -NoProfile -Command \'$PSHOME\''
  home ??= execFileSync('sh', ['-c', ask], { encoding: 'utf8', env }).trim()
  return newMachine({ mounts: { '/opt/powershell': home } })
}

export const pwsh = (box: Sandbox, args: string[], bwrap?: string[]): Promise<Outcome> =>
  box.run(['/opt/powershell/pwsh', '-NoProfile', '-NonInteractive', ...args], { env: QUIET, bwrap })

// Each line of input is a command in base64. Whatever it writes to any stream is output, so an error shows.
const SERVE = `while ($line = [Console]::In.ReadLine()) {
  $command = [ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($line)))
  $lines = @(& $command *>&1 | ForEach-Object { "$_\`n" })
  [Console]::Out.WriteLine("$LASTEXITCODE $([Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes(-join $lines)))")
}`

/** One PowerShell for many commands, each in a scope of its own, since it starts far more slowly than a script runs. */
export function openPowerShell(box: Sandbox): (command: string) => Promise<{ code: number; stdout: string }> {
  const words = ['/opt/powershell/pwsh', '-NoProfile', '-NonInteractive', '-Command', SERVE]
  const child = spawn('bwrap', box.bwrapArguments(words, { env: QUIET }), { stdio: ['pipe', 'pipe', 'inherit'] })
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const ended = once(child, 'exit')
  box.onClose(() => ended)
  return async (command) => {
    child.stdin.write(`${Buffer.from(command).toString('base64')}\n`)
    const [code, packed] = (await answers.next()).value.split(' ')
    return { code: Number(code), stdout: Buffer.from(packed, 'base64').toString() }
  }
}
