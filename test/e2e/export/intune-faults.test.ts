import { expect, test } from 'vitest'
import { expectPolicyOnlyWithPlugin, exportTo, snapshot, withoutSharedFolders } from '../../harness/fleet.ts'
import { inSandbox } from '../../harness/index.ts'
import { newMachineWithPowerShell, pwsh } from '../../harness/powershell.ts'

/** The scripts look for Get-Acl at each path, and here that is a slow search which finds nothing. */
const QUICKLY = 'function Get-Command {}'

/** Runs a script, and kills PowerShell just before the Nth time that it comes to a line which can change the disk. */
const KILLER = `param($Script, $Root, [int]$StopAt)
${QUICKLY}
$changing = '::(Create|Move|WriteAllText)\\(|Directory]::Delete|\\.CopyTo\\(|Remove-Item -L'
$global:left = $StopAt
$null = Set-PSBreakpoint -Script $Script -Line (Select-String $changing $Script).LineNumber -Action {
  if (--$global:left -eq 0) { Stop-Process -Id $PID -Force }
}
& $Script -Root $Root
exit $LASTEXITCODE
`

const folderIn = (root) => `${root}/Program Files/ClaudeCode`
const scriptOf = (verb) => `/project/out/${verb}-Carryover.ps1`
const run = (box, verb, root) => pwsh(box, ['-File', scriptOf(verb), '-Root', root])
const stateOf = (box, root) => snapshot(box, folderIn(root))

async function prepared() {
  const box = await newMachineWithPowerShell()
  box.write(`${folderIn('start')}/managed-settings.json`, { permissions: { deny: ['WebFetch'] } })
  await exportTo(box, 'out', 'intune')
  return box
}

async function copyOfStart(box, root) {
  expect((await box.run(['cp', '-R', 'start', root])).code).toBe(0)
  return root
}

/** Kills the script at each step in turn, each in a tree of its own, and gives how many states that can leave. */
async function killAtEveryStep(box, verb, compared = (state) => state) {
  box.write('killer.ps1', KILLER)
  const killed = []
  let finished: string | undefined
  while (!finished) {
    const root = await copyOfStart(box, `step-${killed.length + 1}`)
    const { code } = await pwsh(box, ['-File', 'killer.ps1', scriptOf(verb), root, String(killed.length + 1)])
    expect([0, 137]).toContain(code)
    expectPolicyOnlyWithPlugin(box, folderIn(root))
    if (code === 0) finished = root
    else killed.push(root)
  }
  const states = new Set(killed.map((root) => JSON.stringify(stateOf(box, root))))
  const again = `${QUICKLY}; Get-Item step-* | ForEach-Object { $null = & ${scriptOf(verb)} -Root $_; $LASTEXITCODE }`
  expect((await pwsh(box, ['-Command', again])).stdout).toBe('0\n'.repeat(killed.length + 1))
  for (const root of killed) expect(compared(stateOf(box, root))).toEqual(compared(stateOf(box, finished)))
  return states.size
}

inSandbox('the exported Intune scripts under faults', () => {
  test('a remediation killed at any step never has the policy before the plugin, and a second run finishes it', {
    timeout: 300_000,
  }, async () => {
    expect(await killAtEveryStep(await prepared(), 'Remediate')).toBeGreaterThan(14)
  })

  test('so does a removal', async () => {
    const box = await prepared()
    await run(box, 'Remediate', 'start')
    expect(await killAtEveryStep(box, 'Uninstall', withoutSharedFolders)).toBeGreaterThan(3)
  })

  test('remediations at the same time all succeed', async () => {
    const box = await prepared()
    await run(box, 'Remediate', await copyOfStart(box, 'alone'))
    // PowerShell starts far more slowly than the script runs, so each waits for the others.
    const together = `$null = New-Item ready-$PID; while (@(Get-Item ready-*).Count -lt 3) {}
      & ${scriptOf('Remediate')} -Root start`
    box.write('together.ps1', together)
    const three = `$runs = 1..3 | ForEach-Object { Start-Process $PSHOME/pwsh '-NoProfile together.ps1' -PassThru }
      $runs.WaitForExit()`
    const { stdout } = await pwsh(box, ['-Command', three])
    expect(stdout).toMatch(/^(?:Carryover \S+ is installed\. .*\n){3}$/)
    expect(stateOf(box, 'start')).toEqual(stateOf(box, 'alone'))
  })
}, ['pwsh'])
