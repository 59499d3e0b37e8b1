import { observe } from '../doctor/observe.ts'
import { CARRYOVER } from '../product/plugin.ts'
import { reportText } from './doctor-report.ts'
import { EXIT, type ExitCode } from './errors.ts'
import { hostFor, type ImageFlags } from './host.ts'

interface Flags extends ImageFlags {
  strict?: boolean
  probe: boolean
  json?: boolean
}

export async function run(flags: Flags): Promise<ExitCode> {
  const host = hostFor(flags)
  // The checks are loaded while Claude Code runs.
  const [seen, { examine }, bundled] = await Promise.all([
    observe(host, CARRYOVER, flags.probe),
    import('../doctor/examine.ts'),
    import('../install/load-plugin.ts').then(({ bundledPlugin }) => bundledPlugin()),
  ])
  const report = await examine(seen, bundled, host.isImage ? undefined : process.cwd())
  const hasColour = process.stdout.isTTY && process.stdout.hasColors()
  console.log(flags.json ? JSON.stringify({ schema: 1, ...report }, null, 2) : reportText(report, hasColour))
  const isInDoubt = report.checks.some(({ status }) => status === 'warn' || status === 'unknown')
  return report.ok && !(flags.strict && isInDoubt) ? EXIT.done : EXIT.failed
}
