import { asUserSees } from '../../../platforms/platform.ts'
import { decode } from '../../shared/text.ts'
import { MAX_STATUS_BYTES, type PluginStatus, parseStatus, STATUS_FILE } from '../../store/status.ts'
import { type Check, fail, pass, skip, unknown, warn } from '../check.ts'

const STATES: Record<string, string> = {
  on: 'switched on',
  paused: "paused by the policy's options",
  off: 'switched off',
  'no-compaction': 'with DISABLE_COMPACT set',
}

function tally(noun: string, count = '0', last?: string): string {
  const time = last && `, the last at ${new Date(Number(last)).toISOString().replace(/:[^:]*$/, 'Z')}`
  return `${count} ${noun}${count === '1' ? '' : 's'}${time ?? ''}`
}

function describe(status: PluginStatus): string {
  const { version = 'unknown', client = 'unknown', install, hook, state = 'on' } = status
  const tallies = [
    tally('start', status.starts, status.lastStart),
    tally('handoff', status.handoffs, status.lastHandoff),
    tally('fallback', status.fallbacks, status.lastFallback),
  ]
  return (
    `Claude Code ${client} last loaded Carryover ${version} as a ${install ?? 'user'} install, ` +
    `${hook === 'no' ? 'without' : 'with'} the hook, ${STATES[state]}. It counts ${tallies.join('; ')}.`
  )
}

/** What the plugin saw in the user's own sessions. That is the past, so the other checks judge and this one tells. */
export const evidence: Check = {
  id: 'evidence',
  isCarryoverOnly: true,
  async run({ diagnosis: { host } }) {
    const machine = asUserSees(host)
    const file = host.platform.join(host.configFolder, STATUS_FILE)
    const stat = await machine.stat(file)
    const bytes = stat?.kind === 'file' && stat.size <= MAX_STATUS_BYTES ? await machine.read(file) : undefined
    const status = parseStatus(bytes ? decode(bytes) : '')
    return status.lastStart ? pass(describe(status)) : skip('No session of yours has loaded the plugin yet.')
  },
}

export const liveProbe: Check = {
  id: 'probe',
  run({ plugin, diagnosis, probe }) {
    const seeLog = `run "claude --debug-file FILE" and look for ${plugin.name} in that file`
    if (!probe) {
      const reason = diagnosis.host.isImage ? 'No program is run in an image' : 'Claude Code was not started'
      return skip(`${reason}, so nothing here proves that the plugin loads.`)
    }
    const { verdict, detail, startError } = probe
    if (verdict === 'unknown') return unknown(detail, `Try again, or ${seeLog}.`)
    if (verdict !== 'reaches')
      return fail({ cause: detail, fix: `Fix any failure above. If there is none, ${seeLog}.` })
    if (!startError) return pass(detail)
    return warn({ cause: `${detail} But it then stops: ${startError}.`, fix: 'Start "claude" and do as it says.' })
  },
}
