// PowerShell 7 on Linux runs the scripts against a scratch root. It has no registry and no access lists, so the tests
// of those define the two cmdlets that read them.
import { expect, test } from 'vitest'
import { forFleet } from '../../../src/plan/fleet.ts'
import { VERSION } from '../../../src/product/identity.ts'
import { STATUS_FILE } from '../../../src/store/status.ts'
import checks from '../../../templates/export/powershell/checks.ps1?raw'
import { AWKWARD, DROP_IN, expectInstalled, exportTo, PLUGIN, pinnedIn, statusNow } from '../../harness/fleet.ts'
import { inSandbox } from '../../harness/index.ts'
import { newMachineWithPowerShell, openPowerShell, pwsh, QUICKLY } from '../../harness/powershell.ts'
import { atVersion, BUILT_PLUGIN, OTHER_PLUGIN, putExport, TINY_PLUGIN } from '../../harness/rollouts.ts'
import { expectEachVerdict } from '../../harness/verdicts.ts'
import { NEWER_ONES, PLUGIN_VERSIONS } from '../../harness/versions.ts'
import { oddlyDeclaring, onlyListing } from './policies.ts'

const ROOT = '/project/drive [C]'
const FOLDER = `${ROOT}/Program Files/ClaudeCode`

/** `run` takes a verb, or a folder and a verb. */
async function prepared(format = 'intune', inputs = {}) {
  const box = await newMachineWithPowerShell()
  box.mkdir(`${ROOT}/Program Files`)
  await putExport(box, 'out', format, inputs)
  const ask = openPowerShell(box)
  const run = async (verb, standIns = QUICKLY) => {
    const outcome = await ask(
      `${standIns}; & (Get-Item ${verb.includes('/') ? '' : 'out/'}${verb}-*.ps1) -Root '${ROOT}'`,
    )
    expect(outcome.stdout).toMatch(/^.{1,2047}\n$/)
    return outcome
  }
  return { box, run, ask }
}

const saying = (code, text) => ({ code, stdout: expect.stringContaining(text) })

inSandbox('the exported Intune scripts', () => {
  test('detect, remediate, notice a change, fix it and uninstall', async () => {
    const { box, run } = await prepared()
    await exportTo(box, 'out', 'intune', '--option', `briefTemplate=${AWKWARD}`)
    const asIntuneDoes = await pwsh(box, ['-File', 'out/Detect-Carryover.ps1', '-Root', ROOT])
    expect(asIntuneDoes).toEqual({ ...saying(1, 'register.js is missing'), stderr: '' })
    expect(await run('Remediate')).toEqual(saying(0, 'is installed'))
    expect(await run('Detect')).toEqual(saying(0, `unconfirmed: Carryover ${VERSION} (expected ${VERSION})`))

    expectInstalled(box, forFleet(BUILT_PLUGIN), FOLDER)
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

    for (const _ of [1, 2]) expect(await run('Uninstall')).toEqual(saying(0, 'is removed'))
    expect(box.list(FOLDER)).toEqual(['managed-settings.d', 'marketplaces'])
  })

  test('go by evidence, and never ask for a remediation over it', async () => {
    const { box, run } = await prepared()
    await run('Remediate')
    const check = async (standIns?) => {
      const { code, stdout } = await run('Detect', standIns)
      expect(code).toBe(0)
      return stdout
    }
    await expectEachVerdict(box, { homes: `${ROOT}/Users`, folder: FOLDER, check })

    const status = `${ROOT}/Users/Zoë/.claude/${STATUS_FILE}`
    const registry = `${QUICKLY}; function Get-ItemProperty { [pscustomobject]@{ Settings = '{"model":"opus"}' } }`
    box.write(status, statusNow())
    expect(await check()).toMatch(/^compliant/)
    expect(await check(registry)).toMatch(/^unconfirmed/)
    box.write(status, statusNow())
    expect(await check(registry)).toMatch(/^compliant/)

    await putExport(box, 'out', 'intune', { options: { compaction: 'built-in' } })
    await run('Remediate')
    expect(await check()).toMatch(/^paused: .*never\n$/)
  })

  test('refuse a downgrade unless told to, and ask for no remediation that would be refused', async () => {
    const [older, newer] = ['0.9.0', '0.10.0'].map((version) => atVersion(TINY_PLUGIN, version))
    const { box, run, ask } = await prepared('intune', { plugin: older })
    const order = await ask(`${checks.replace("'{{version}}'", '$exported')}
      $all = -split '${PLUGIN_VERSIONS.join(' ')}'
      foreach ($exported in $all) { -join ($all | ForEach-Object { [int](Test-Newer $_) }) }`)
    expect(order.stdout).toBe(NEWER_ONES)
    await putExport(box, 'newer', 'intune', { plugin: newer })
    await putExport(box, 'told', 'intune', { plugin: older, allowsDowngrade: true })
    await run('Remediate')
    expect(await run('newer/Detect')).toEqual(saying(1, 'not compliant: Carryover 0.9.0 (expected 0.10.0)'))
    await run('newer/Remediate')
    expect(await run('Detect')).toEqual(saying(0, 'remediation cannot fix this: a newer version is installed'))
    expect(await run('Remediate')).toEqual(saying(1, '0.10.0 is installed, so 0.9.0 would be a downgrade'))
    expectInstalled(box, newer, FOLDER)
    expect((await run('told/Detect')).code).toBe(1)
    expect(await run('told/Remediate')).toEqual(saying(0, 'Downgraded from 0.10.0.'))
    expectInstalled(box, older, FOLDER)
  })

  test("carry another team's plugin beside ours, drop what its new version lacks, and remove it alone", async () => {
    const { box, run } = await prepared()
    await run('Remediate')
    const before = box.list(FOLDER)
    await putExport(box, 'old', 'intune', { plugin: atVersion(OTHER_PLUGIN, '1.1.0', { 'skills/old/SKILL.md': '' }) })
    await putExport(box, 'new', 'intune', { plugin: OTHER_PLUGIN })
    await run('old/Remediate')
    expect(await run('new/Detect')).toEqual(saying(1, 'SKILL.md does not belong'))
    expect((await run('new/Remediate')).code).toBe(0)
    expectInstalled(box, OTHER_PLUGIN, FOLDER)
    expect(await run('new/Detect')).toEqual(saying(0, 'unconfirmed: audit 1.2.0-rc.1 (expected 1.2.0-rc.1); its files'))
    expect((await run('new/Uninstall')).code).toBe(0)
    expect(box.list(FOLDER)).toEqual(before)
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
    expect(await run('Detect', usersMay(MODIFY))).toEqual(saying(0, 'remediation cannot fix this'))
    expect(await run('Remediate', usersMay(MODIFY))).toEqual(saying(1, 'ordinary users can write it'))
    expect(box.list(FOLDER)).toEqual([])
    expect((await run('Remediate', usersMay(READ_AND_EXECUTE))).code).toBe(0)
  })

  test('report a full disk on standard output, with no policy written', async () => {
    const box = await newMachineWithPowerShell()
    await putExport(box, 'out', 'intune', { plugin: BUILT_PLUGIN })
    box.mkdir(`${FOLDER}/marketplaces`)
    const small = ['--size', '32768', '--perms', '777', '--tmpfs', `${FOLDER}/marketplaces`]
    const outcome = await pwsh(box, ['-File', 'out/Remediate-Carryover.ps1', '-Root', ROOT], small)
    expect(outcome).toEqual({ ...saying(1, 'No space left'), stderr: '' })
    expect(box.exists(`${FOLDER}/${DROP_IN}`)).toBe(false)
  })

  test("as the registry value's companion, write no policy, and keep files that a managed file names", async () => {
    const { box, run } = await prepared('reg')
    expect((await run('Remediate')).code).toBe(0)
    expect(box.list(FOLDER).every((name) => name.startsWith('marketplaces'))).toBe(true)
    box.write(`${FOLDER}/managed-settings.json`, box.read('out/ClaudeCode.group-policy.txt'))
    expect(await run('Uninstall')).toEqual(saying(1, "names the plugin's files"))
    expect(box.exists(`${FOLDER}/${PLUGIN}/hooks/register.js`)).toBe(true)
    const path = 'C:\\Program Files\\ClaudeCode\\marketplaces\\carryover'
    box.write(`${FOLDER}/managed-settings.json`, oddlyDeclaring(path))
    expect((await run('Uninstall')).code).toBe(1)
    box.write(`${FOLDER}/managed-settings.json`, onlyListing(path))
    expect((await run('Uninstall')).code).toBe(0)
    expect(box.exists(`${FOLDER}/${PLUGIN}`)).toBe(false)
  })

  test('use no syntax that came after Windows PowerShell 5.1, and say when they lack Full Language mode', async () => {
    const box = await newMachineWithPowerShell()
    await putExport(box, 'out', 'intune')
    box.write('out/Newer.ps1', '$a = $b ? 1 : 2; $c ??= 3; Get-Date && Get-Date')
    const scan = `foreach ($file in Get-Item out/*.ps1) {
      $tokens = $faults = $null
      $null = [Management.Automation.Language.Parser]::ParseFile($file.FullName, [ref]$tokens, [ref]$faults)
      $newer = $tokens | Where-Object { $_.Kind -match '^(Question|AndAnd|OrOr|Clean)' -or $_.Text -match '\`[eu]' }
      "$($file.Name) $($faults.Count) $(@($newer).Count)"
    }
    $ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'
    foreach ($verb in 'Detect', 'Remediate', 'Uninstall') { "$(& "out/$verb-Carryover.ps1" -Root .) $LASTEXITCODE" }`
    expect((await pwsh(box, ['-Command', scan])).stdout.trim().split('\n')).toEqual([
      'Detect-Carryover.ps1 0 0',
      'Newer.ps1 0 3',
      'Remediate-Carryover.ps1 0 0',
      'Uninstall-Carryover.ps1 0 0',
      expect.stringMatching(/^unconfirmed: .* in ConstrainedLanguage mode, .* 0$/),
      expect.stringMatching(/^Installing failed: .* needs FullLanguage.* 1$/),
      expect.stringMatching(/^Carryover was not removed: .* needs FullLanguage.* 1$/),
    ])
  })
}, ['pwsh'])
