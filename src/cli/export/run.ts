import { join } from 'node:path'
import { dropped, policyDiffs } from '../../export/changes.ts'
import { refuseEdited, survey, writeRollout } from '../../export/output.ts'
import { PAGE } from '../../export/page.ts'
import type { Format } from '../../export/request.ts'
import { buildRollout } from '../../export/rollout.ts'
import type { Pins } from '../../product/plugin.ts'
import { ProblemError } from '../../shared/problem.ts'
import { printable } from '../../shared/text.ts'
import { EXIT, type ExitCode, UsageError } from '../command.ts'
import { checkAlone, type ExportFlags } from './flags.ts'
import { type Job, jobOfFlags, jobsOfFile } from './requests.ts'

/** One export, as `--json` prints it. */
interface ExportReport {
  format: Format
  out: string
  plugins: { id: string; version: string; options: Pins }[]
  files: string[]
  /** The files that the folder lacked, held otherwise, or held beyond the export. */
  changed: string[]
  dropped: string[]
  notes: string[]
  /** It quotes the policy, so it is given only with `--dry-run`. */
  diff?: string
}

const MOST_LISTED = 40

function listed(lines: string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more; --json lists them all`] : []
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `  ${line}`)
}

function filesText({ out, files, changed }: ExportReport, { check, dryRun }: ExportFlags): string[] {
  if (!check) return [`${dryRun ? 'Would write' : 'Wrote'} to ${out}:`, ...listed(files)]
  return changed.length > 0 ? [`${out} is out of date:`, ...listed(changed)] : [`${out} is up to date.`]
}

function reportText(report: ExportReport, flags: ExportFlags): string {
  const isWritten = !flags.check && !flags.dryRun
  const loss = `Warning: this ${isWritten ? 'drops' : 'would drop'} from the earlier export:`
  return [
    ...(report.diff ? [report.diff] : []),
    ...filesText(report, flags),
    ...(report.dropped.length > 0 ? [loss, ...listed(report.dropped)] : []),
    ...report.notes.map((note) => `Note: ${note}`),
    ...(isWritten ? [`The steps to deploy, verify and roll back are in ${join(report.out, PAGE)}.`] : []),
  ].join('\n')
}

function jobsOf(format: Format | undefined, flags: ExportFlags): Promise<Job[]> {
  if (flags.config !== undefined) {
    checkAlone(format, flags)
    return jobsOfFile(flags.config)
  }
  if (format) return Promise.all([jobOfFlags(format, flags)])
  throw new UsageError(
    'name a format, or a rollout file with --config FILE. "carryover export --help" lists the formats.',
  )
}

/** Nothing is written until every export is built and every folder is found free. */
async function exportAll(jobs: Job[], { check, dryRun }: ExportFlags): Promise<ExportReport[]> {
  const built = []
  for (const job of jobs) {
    const rollout = await buildRollout(job.request)
    const found = await survey(job.out, rollout)
    if (!check) refuseEdited(job.out, found)
    built.push({ ...job, rollout, found })
  }
  if (!check && !dryRun) for (const { out, rollout, found } of built) await writeRollout(out, rollout, found)
  return built.map(({ request, out, warnings, rollout, found }) => ({
    format: request.format,
    out,
    plugins: request.plugins.map(({ plugin: { id, version }, options }) => ({ id, version, options })),
    files: rollout.files.map(({ path }) => path),
    changed: [...found.changed, ...found.leftovers, ...found.strays],
    dropped: dropped(rollout, found.earlier),
    notes: [...warnings, ...rollout.notes, ...found.noUpgrade],
    diff: dryRun ? policyDiffs(rollout, found.earlier).join('\n') : undefined,
  }))
}

const printJson = (fields: object): void => console.log(JSON.stringify({ schema: 1, ...fields }, null, 2))

export async function run(format: Format | undefined, flags: ExportFlags): Promise<ExitCode> {
  const { check, dryRun, json } = flags
  const exports = await jobsOf(format, flags)
    .then((jobs) => exportAll(jobs, flags))
    .catch((error: unknown) => {
      if (json && error instanceof ProblemError) {
        printJson({ ok: false, written: false, exports: [], error: { cause: error.message, fix: error.fix } })
      }
      throw error
    })
  const ok = !check || exports.every(({ changed }) => changed.length === 0)
  const ending = ok
    ? dryRun
      ? ['Nothing was written.']
      : []
    : ['Export again without --check to bring them up to date.']
  if (json) printJson({ ok, written: !check && !dryRun, exports })
  else console.log(printable([exports.map((one) => reportText(one, flags)).join('\n\n'), ...ending].join('\n')))
  return ok ? EXIT.done : EXIT.failed
}
