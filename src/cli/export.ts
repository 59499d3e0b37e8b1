import { readExisting } from '../export/existing/read.ts'
import { writeRollout } from '../export/output.ts'
import { policyDiffs, summary } from '../export/report.ts'
import type { Format } from '../export/request.ts'
import { buildRollout } from '../export/rollout.ts'
import { bundledPlugin } from '../install/bundled-plugin.ts'
import { printable } from '../shared/printable.ts'
import { EXIT, type ExitCode } from './errors.ts'
import { choicesOf, type ExportFlags } from './export-flags.ts'

export async function run(format: Format, flags: ExportFlags): Promise<ExitCode> {
  const { out, merge, dryRun = false } = flags
  const choices = choicesOf(format, flags)
  const existing = merge === undefined ? undefined : await readExisting(merge)
  const rollout = await buildRollout({ ...choices, existing, plugin: await bundledPlugin() })
  await writeRollout(out, rollout, dryRun)
  console.log(printable([...(dryRun ? policyDiffs(rollout) : []), summary(rollout, out, dryRun)].join('\n')))
  return EXIT.done
}
