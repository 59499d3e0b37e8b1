import { EXPORT_FORMATS } from '../../src/cli/commands.ts'
import { fileOf, projectName, sharedFolder } from '../../src/store/paths.ts'
import { recordOf } from '../../src/store/record.ts'
import { isOnPath } from '../harness/requirements.ts'
import type { Sandbox } from '../harness/sandbox.ts'
import { handoffOf, siteIn } from '../harness/stored-handoffs.ts'
import { type Finding, ms, race, type Timed, withDeveloper } from './measure.ts'

const carryover = (...args: string[]): Timed => ({ argv: ['node', '/app/dist/carryover.js', ...args] })
const NODE: Timed = { argv: ['node', '-e', '0'] }
const PROBE =
  '/cost --no-session-persistence --setting-sources user --output-format stream-json --verbose --debug-file /tmp/probe'

const against = (what: string, time: number, base: number, most: number): Finding => ({
  what,
  measured: `${ms(time)} against ${ms(base)}: ${(time / base).toFixed(2)} times`,
  goal: `at most ${most} times`,
  isMet: time / base <= most,
})

async function megabytesOf(box: Sandbox, { argv: [node, ...args] }: Timed): Promise<number> {
  box.write(
    '/bench/peak.cjs',
    `process.on('exit', () => require('node:fs').writeFileSync('/tmp/peak', String(process.resourceUsage().maxRSS)))`,
  )
  await box.sh('rm -rf /tmp/out')
  await box.run([node, '--require', '/bench/peak.cjs', ...args])
  return Number(box.read('/tmp/peak')) / 1024
}

async function heavy(box: Sandbox, commands: Record<string, Timed>): Promise<Finding[]> {
  const times = await race(box, { NODE, ...commands }, 7)
  const findings: Finding[] = []
  for (const [name, command] of Object.entries(commands)) {
    const { what, measured, isMet } = against(name, times[name], times.NODE, 10)
    const megabytes = await megabytesOf(box, command)
    findings.push({
      what,
      measured: `${measured}, ${megabytes.toFixed(0)} MB`,
      goal: '10 times, 150 MB',
      isMet: isMet && megabytes < 150,
    })
  }
  return findings
}

function storeHandoffs(box: Sandbox, from: number, to: number): void {
  for (let count = from; count < to; count++) {
    const id = `handoff-${new Date(1.8e12 + count * 60_000).toISOString().replace(/[-:]|\.\d+/g, '')}`
    const [site, reference] = [siteIn(box), `${projectName('/project')}/${id}`]
    box.write(`${sharedFolder('/project')}/${id}.md`, '# A handoff\n')
    for (const ending of ['.md', '.html', '.data.json'])
      box.write(fileOf(site, reference, ending), 'Not read by a list')
    box.write(fileOf(site, reference, '.json'), JSON.stringify(recordOf(reference, handoffOf(id, '/project'))))
  }
}

const policyOf = (rules: number): object => ({
  permissions: { deny: Array.from({ length: rules }, (_, rule) => `Bash(tool-${rule}:*)`) },
})

function exportsOf(policy: string, formats: readonly string[], size: string): Record<string, Timed> {
  const flagsOf = (format: string): string[] => [
    ...(['mobileconfig', 'plist', 'reg', 'server'].includes(format) ? ['--merge', policy] : []),
    ...(format === 'server' ? ['--source', 'https://git.example.com/carryover.git'] : []),
  ]
  return Object.fromEntries(
    formats.map((format) => [
      `export ${format}${size}`,
      carryover('export', format, '--out', '/tmp/out', ...flagsOf(format)),
    ]),
  )
}

export function commandSpeeds(): Promise<Finding[]> {
  return withDeveloper({}, async ({ box }) => {
    const input = JSON.stringify({ session_id: '00000000-0000-4000-8000-000000000001' })
    const light = {
      '--version': carryover('--version'),
      '--help': carryover('--help'),
      statusline: { ...carryover('statusline'), input },
    }
    const times = await race(box, { NODE, ...light }, 41)
    const findings = Object.keys(light).map((name) => against(name, times[name], times.NODE, 1.5))

    const formats = EXPORT_FORMATS.filter((format) => format !== 'rpm' || isOnPath('rpmbuild'))
    box.write('/tmp/usual.json', policyOf(150))
    box.write('/tmp/large.json', policyOf(1500))
    findings.push(
      ...(await heavy(box, {
        'setup --dry-run': carryover('setup', '--dry-run'),
        ...exportsOf('/tmp/usual.json', formats, ''),
      })),
    )
    box.write('~/.claude/settings.json', policyOf(1500))
    const exports = ['mobileconfig', 'script', 'intune'].map((format) => ({ format, out: `out/${format}` }))
    box.write('/tmp/rollout.jsonc', { merge: ['large.json'], exports })
    const large = {
      'export --config (3 formats, 1,500 rules)': carryover('export', '--config', '/tmp/rollout.jsonc'),
      'setup --dry-run (1,500 rules)': carryover('setup', '--dry-run'),
      ...exportsOf('/tmp/large.json', ['mobileconfig', 'reg'], ' (1,500 rules)'),
    }
    findings.push(...(await heavy(box, large)))
    storeHandoffs(box, 0, 50)
    findings.push(...(await heavy(box, { 'handoffs (50)': carryover('handoffs') })))
    storeHandoffs(box, 50, 5000)
    findings.push(...(await heavy(box, { 'handoffs (5,000)': carryover('handoffs') })))

    box.write('~/.claude/settings.json', {})
    await box.carryover(['setup', '--yes'])
    const doctors = {
      theirs: { argv: ['claude', 'doctor'] },
      quick: carryover('doctor', '--no-probe'),
      probe: { argv: ['claude', '-p', ...PROBE.split(' ')], env: { CARRYOVER_PROBE: '1' } },
      full: carryover('doctor'),
    }
    const { theirs, quick, probe, full } = await race(box, doctors, 15)
    return [
      ...findings,
      against('doctor --no-probe against claude doctor', quick, theirs, 0.5),
      against('doctor against its probe alone', full, probe, 1.6),
    ]
  })
}
