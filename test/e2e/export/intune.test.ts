// PowerShell 7 on Linux runs the scripts against a scratch root. It has no registry and no access lists, so the tests
// of those define the two cmdlets that read them.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { PLUGIN_FILES } from '../../../src/product/identity.ts'
import { AWKWARD, DROP_IN, exportTo, PLUGIN, pinnedIn } from '../../harness/fleet.ts'
import { inSandbox } from '../../harness/index.ts'
import { newMachineWithPowerShell, pwsh } from '../../harness/powershell.ts'

const ROOT = '/project/drive [C]'
const FOLDER = `${ROOT}/Program Files/ClaudeCode`

async function prepared(format = 'intune', ...flags) {
  const box = await newMachineWithPowerShell()
  box.mkdir(`${ROOT}/Program Files`)
  await exportTo(box, 'out', format, ...flags)
  const run = async (verb, standIns, bwrap) => {
    const script = `out/${verb}-Carryover.ps1`
    const args = standIns
      ? ['-Command', `${standIns}; & ./${script} -Root '${ROOT}'; exit $LASTEXITCODE`]
      : ['-File', script, '-Root', ROOT]
    const { code, stdout, stderr } = await pwsh(box, args, bwrap)
    expect(stderr).toBe('')
    expect(stdout).toMatch(/^.{1,2047}\n$/)
    return { code, stdout }
  }
  return { box, run }
}

const saying = (code, text) => ({ code, stdout: expect.stringContaining(text) })

inSandbox('the exported Intune scripts', () => {
  test('detect, remediate, notice a change, fix it and uninstall', async () => {
    const { box, run } = await prepared('intune', '--option', `briefTemplate=${AWKWARD}`)
    expect(await run('Detect')).toEqual(saying(1, 'register.js is missing'))
    expect(await run('Remediate')).toEqual(saying(0, 'is installed'))
    expect(await run('Detect')).toEqual(saying(0, 'compliant: Carryover'))

    for (const name of PLUGIN_FILES) {
      expect(box.read(`${FOLDER}/${PLUGIN}/${name}`)).toBe(readFileSync(`dist/plugin/${name}`, 'utf8'))
    }
    const dropIn = box.read(`${FOLDER}/${DROP_IN}`)
    expect(pinnedIn(dropIn)).toEqual({ briefTemplate: AWKWARD })
    expect(JSON.parse(dropIn).extraKnownMarketplaces.carryover.source.path).toBe(
      'C:\\Program Files\\ClaudeCode\\marketplaces\\carryover',
    )

    box.write(`${FOLDER}/${DROP_IN}`, {})
    box.write(`${FOLDER}/managed-settings.d/.carryover.99999.tmp`, 'left by a killed run')
    expect(await run('Detect')).toEqual(saying(1, '50-carryover.json differs'))
    expect((await run('Remediate')).code).toBe(0)
    expect(box.read(`${FOLDER}/${DROP_IN}`)).toBe(dropIn)
    expect(box.list(`${FOLDER}/managed-settings.d`)).toEqual(['50-carryover.json'])

    expect(await run('Uninstall')).toEqual(saying(0, 'is removed'))
    expect(box.list(ROOT)).toEqual(['Program Files'])
  })

  test('leave a folder that was there and empty', async () => {
    const { box, run } = await prepared()
    box.mkdir(`${FOLDER}/managed-settings.d`)
    for (const verb of ['Remediate', 'Remediate', 'Uninstall', 'Uninstall']) expect((await run(verb)).code).toBe(0)
    expect(box.list(FOLDER)).toEqual(['managed-settings.d'])
  })

  test('say what hides or blocks the drop-in', async () => {
    const { box, run } = await prepared()
    const registry = (json) => `function Get-ItemProperty { [pscustomobject]@{ Settings = '${json}' } }`
    box.write(`${ROOT}/Users/Zoë/.claude/remote-settings.json`, {})
    expect((await run('Remediate', registry('{ "wslInheritsWindowsSettings": true }'))).code).toBe(0)

    box.write(`${ROOT}/Users/Zoë/.claude/remote-settings.json`, { model: 'opus' })
    box.write(`${FOLDER}/managed-settings.json`, { disableAllHooks: true, strictKnownMarketplaces: [] })
    const { code, stdout } = await run('Detect', registry('{"model":"opus"}'))
    expect(code).toBe(1)
    expect(stdout).toMatch(/registry value .* hides .*Zoë.* hides .* disableAllHooks in .* allowlist in /)
  })

  test('write nothing into a folder that ordinary users can change', async () => {
    const { box, run } = await prepared()
    const usersMay = (rights) => `function Get-Acl {
      New-Object psobject | Add-Member -PassThru ScriptMethod GetAccessRules {
        @{ AccessControlType = 'Allow'; IdentityReference = @{ Value = 'S-1-5-32-545' }; FileSystemRights = ${rights} }
      }
    }`
    const [MODIFY, READ_AND_EXECUTE] = [0x1301bf, 0x1200a9]
    box.mkdir(FOLDER)
    expect(await run('Remediate', usersMay(MODIFY))).toEqual(saying(1, 'ordinary users can write it'))
    expect(box.list(FOLDER)).toEqual([])
    expect((await run('Remediate', usersMay(READ_AND_EXECUTE))).code).toBe(0)
  })

  test('report a full disk on standard output, with no policy written', async () => {
    const { box, run } = await prepared()
    box.mkdir(`${FOLDER}/marketplaces`)
    const small = ['--size', '32768', '--perms', '777', '--tmpfs', `${FOLDER}/marketplaces`]
    expect(await run('Remediate', undefined, small)).toEqual(saying(1, 'No space left'))
    expect(box.exists(`${FOLDER}/${DROP_IN}`)).toBe(false)
  })

  test("as the registry value's companion, write no policy, and keep files that a managed file names", async () => {
    const { box, run } = await prepared('reg', '--no-existing-policy')
    expect((await run('Remediate')).code).toBe(0)
    expect(box.list(FOLDER).every((name) => name.startsWith('marketplaces'))).toBe(true)
    box.write(`${FOLDER}/managed-settings.json`, box.read('out/ClaudeCode.group-policy.txt'))
    expect(await run('Uninstall')).toEqual(saying(1, "names the plugin's files"))
    expect(box.exists(`${FOLDER}/${PLUGIN}/hooks/register.js`)).toBe(true)
  })

  test('use no syntax that came after Windows PowerShell 5.1', async () => {
    const { box } = await prepared()
    box.write('out/Newer.ps1', '$a = $b ? 1 : 2; $c ??= 3; Get-Date && Get-Date')
    const scan = `foreach ($file in Get-Item out/*.ps1) {
      $tokens = $faults = $null
      $null = [Management.Automation.Language.Parser]::ParseFile($file.FullName, [ref]$tokens, [ref]$faults)
      $newer = $tokens | Where-Object { $_.Kind -match '^(Question|AndAnd|OrOr|Clean)' -or $_.Text -match '\`[eu]' }
      "$($file.Name) $($faults.Count) $(@($newer).Count)"
    }`
    expect((await pwsh(box, ['-Command', scan])).stdout.trim().split('\n')).toEqual([
      'Detect-Carryover.ps1 0 0',
      'Newer.ps1 0 3',
      'Remediate-Carryover.ps1 0 0',
      'Uninstall-Carryover.ps1 0 0',
    ])
  })
}, ['pwsh'])
