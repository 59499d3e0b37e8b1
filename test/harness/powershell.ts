import { execFileSync } from 'node:child_process'
import { newMachine } from './index.ts'
import type { Outcome, Sandbox } from './sandbox.ts'

const QUIET = {
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
}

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
