import { observe } from '../doctor/observe.ts'
import { CARRYOVER } from '../product/plugin.ts'
import { EXIT, type ExitCode } from './command.ts'
import { reportText } from './doctor-report.ts'
import { hostFor, type ImageFlags } from './shared-flags.ts'

interface DoctorFlags extends ImageFlags {
  strict?: boolean
  probe: boolean
  plugin?: string
  json?: boolean
}

export async function run(flags: DoctorFlags): Promise<ExitCode> {
  const host = hostFor(flags)
  const project = host.isImage ? undefined : process.cwd()
  const loading = import('./shared-flags.ts').then(({ pluginFor }) => pluginFor(flags.plugin))
  // The checks and Carryover's files are loaded while Claude Code runs.
  const [seen, { examine }, plugin] = await Promise.all([
    observe(host, flags.plugin === undefined ? CARRYOVER : await loading, flags.probe, project),
    import('../doctor/examine.ts'),
    loading,
  ])
  const report = await examine(seen, plugin, project)
  const hasColour = process.stdout.isTTY && process.stdout.hasColors()
  console.log(flags.json ? JSON.stringify({ schema: 1, ...report }, null, 2) : reportText(report, plugin, hasColour))
  const isInDoubt = report.checks.some(({ status }) => status === 'warn' || status === 'unknown')
  return report.ok && !(flags.strict && isInDoubt) ? EXIT.done : EXIT.failed
}
