import type { Status } from '../doctor/check.ts'
import type { Report } from '../doctor/examine.ts'
import { commandFor, isCarryover, type PluginSpec } from '../product/plugin.ts'
import { wrap } from '../shared/text.ts'

const COLOURS: Record<Status, number> = { pass: 32, warn: 33, fail: 31, unknown: 35, skip: 90 }
const STATUS_WIDTH = 8
const ID_WIDTH = 14
const MARGIN = ' '.repeat(STATUS_WIDTH + ID_WIDTH)

function conclusion({ ok, checks }: Report, plugin: PluginSpec): string {
  if (!ok) return `Not healthy: fix what failed, then run ${commandFor(plugin, 'doctor')} again.`
  const isProven = checks.some(({ id, status }) => id === 'probe' && (status === 'pass' || status === 'warn'))
  if (isProven)
    return `Healthy: ${isCarryover(plugin) ? 'your next compaction will reach the plugin' : `Claude Code loads ${plugin.title}`}.`
  return checks.some(({ status }) => status === 'unknown')
    ? 'Nothing failed, but some things are unknown and no live probe settles them.'
    : 'Healthy as far as the settings and files show.'
}

/** The report for a person, within 80 columns but for long paths. */
export function reportText(report: Report, plugin: PluginSpec, hasColour: boolean): string {
  const rows = report.checks.map(({ id, status, message, fix }) => {
    const label = status.padEnd(STATUS_WIDTH)
    const text = wrap(fix ? `${message}\nFix: ${fix}` : message, 80 - MARGIN.length).replaceAll('\n', `\n${MARGIN}`)
    return `${hasColour ? `\x1b[${COLOURS[status]}m${label}\x1b[39m` : label}${id.padEnd(ID_WIDTH)}${text}`
  })
  return `${rows.join('\n')}\n\n${conclusion(report, plugin)}`
}
