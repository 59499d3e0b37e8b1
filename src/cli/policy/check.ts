import { nodeHost } from '../../../platforms/node/host.ts'
import { readPolicyFiles } from '../../export/existing/read.ts'
import { checkPolicy, type PolicyReport, placeOf } from '../../policy/check/check.ts'
import { counted } from '../../policy/lost.ts'
import { oneLine } from '../../shared/text.ts'
import { EXIT, type ExitCode } from '../command.ts'

function reportText({ files, client, findings, unchecked, notes }: PolicyReport): string {
  const count = (severity: string): string =>
    counted(findings.filter((one) => one.severity === severity).length, severity)
  const lines = [
    ...findings.flatMap((one) => [`${placeOf(one)}: ${one.severity}: ${one.cause}`, `  Fix: ${one.fix}`]),
    ...unchecked,
    ...notes,
  ]
  const judge = client ? `, judged by Claude Code ${client}` : ''
  const total = `${count('error')} and ${count('warning')} in ${counted(files.length, 'file')}${judge}.`
  return [...lines, ...(lines.length > 0 ? [''] : []), total].map(oneLine).join('\n')
}

export async function run(paths: string[], flags: { strict?: boolean; json?: boolean }): Promise<ExitCode> {
  const report = await checkPolicy(nodeHost(), await readPolicyFiles(paths))
  const ok = report.findings.every(({ severity }) => severity !== 'error')
  console.log(flags.json ? JSON.stringify({ schema: 1, ok, ...report }, null, 2) : reportText(report))
  const isInDoubt = report.findings.length + report.unchecked.length > 0
  return ok && !(flags.strict && isInDoubt) ? EXIT.done : EXIT.failed
}
