import { joined } from '../export/existing/policy.ts'
import { readPolicyFiles } from '../export/existing/read.ts'
import { writeRollout } from '../export/output.ts'
import { policyDiffs, summary } from '../export/report.ts'
import type { Format } from '../export/request.ts'
import { buildRollout } from '../export/rollout.ts'
import { bundledPlugin } from '../install/load-plugin.ts'
import { printable } from '../shared/printable.ts'
import { ProblemError } from '../shared/problem.ts'
import { EXIT, type ExitCode } from './errors.ts'
import { choicesOf, type ExportFlags } from './export-flags.ts'

export async function run(format: Format, flags: ExportFlags): Promise<ExitCode> {
  const { out, merge, dryRun = false } = flags
  const choices = choicesOf(format, flags)
  const {
    layers,
    broken: [problem],
  } = await readPolicyFiles(merge ?? [])
  if (problem) throw new ProblemError(problem.cause, problem.fix)
  const existing = merge && joined(layers)
  const rollout = await buildRollout({ ...choices, existing, plugin: await bundledPlugin() })
  await writeRollout(out, rollout, dryRun)
  console.log(printable([...(dryRun ? policyDiffs(rollout) : []), summary(rollout, out, dryRun)].join('\n')))
  return EXIT.done
}
