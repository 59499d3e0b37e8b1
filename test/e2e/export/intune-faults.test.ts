import { expect, test } from 'vitest'
import { expectPolicyOnlyWithPlugin, exportTo, snapshot } from '../../harness/fleet.ts'
import { inSandbox } from '../../harness/index.ts'
import { newMachineWithPowerShell, pwsh, QUICKLY } from '../../harness/powershell.ts'

/** Runs a script, and copies the tree as a kill would leave it before each line that can change it. */
const WATCHER = `param($Script)
${QUICKLY}
$changing = '::(Create|Move|WriteAllText)\\(|Directory]::Delete|\\.CopyTo\\(|Remove-Item -L'
$global:step = 0
$null = Set-PSBreakpoint -Script $Script -Line (Select-String $changing $Script).LineNumber -Action {
  /usr/bin/cp -a start "step-$((++$global:step))"
}
& $Script -Root start
exit $LASTEXITCODE
`

const folderIn = (root) => `${root}/Program Files/ClaudeCode`
const scriptOf = (verb) => `/project/out/${verb}-Carryover.ps1`
const run = (box, verb, root) => pwsh(box, ['-Command', `${QUICKLY}; & ${scriptOf(verb)} -Root ${root}`])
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

/** Examines every state that a kill can leave, and gives how many there are. */
async function killAtEveryStep(box, verb) {
  box.write('watcher.ps1', WATCHER)
  expect((await pwsh(box, ['-File', 'watcher.ps1', scriptOf(verb)])).code).toBe(0)
  const killed = box.list('.').filter((name) => /^step-\d+$/.test(name))
  for (const root of killed) expectPolicyOnlyWithPlugin(box, folderIn(root))
  const states = new Set(killed.map((root) => JSON.stringify(stateOf(box, root))))
  const again = `${QUICKLY}; Get-Item step-* | ForEach-Object { $null = & ${scriptOf(verb)} -Root $_; $LASTEXITCODE }`
  expect((await pwsh(box, ['-Command', again])).stdout).toBe('0\n'.repeat(killed.length))
  for (const root of killed) expect(stateOf(box, root)).toEqual(stateOf(box, 'start'))
  return states.size
}

inSandbox('the exported Intune scripts under faults', () => {
  test('a remediation killed at any step never has the policy before the plugin, and a second run finishes it', async () => {
    expect(await killAtEveryStep(await prepared(), 'Remediate')).toBeGreaterThan(14)
  })

  test('so does a removal', async () => {
    const box = await prepared()
    await run(box, 'Remediate', 'start')
    expect(await killAtEveryStep(box, 'Uninstall')).toBe(2)
  })

  test('remediations at the same time all succeed', async () => {
    const box = await prepared()
    await run(box, 'Remediate', await copyOfStart(box, 'alone'))
    // PowerShell starts far more slowly than the script runs, so each waits for the others.
    const together = `${QUICKLY}; $null = New-Item ready-$PID; while (@(Get-Item ready-*).Count -lt 3) {}
      & ${scriptOf('Remediate')} -Root start`
    box.write('together.ps1', together)
    const three = `$runs = 1..3 | ForEach-Object { Start-Process $PSHOME/pwsh '-NoProfile together.ps1' -PassThru }
      $runs.WaitForExit()`
    const { stdout } = await pwsh(box, ['-Command', three])
    // The three share one pipe, so a line and its end can come apart.
    expect(stdout.replaceAll(/\n/g, '')).toMatch(
      /^(?:Carryover \S+ is installed\. Running sessions get it after a restart\.){3}$/,
    )
    expect(stateOf(box, 'start')).toEqual(stateOf(box, 'alone'))
  })
}, ['pwsh'])
