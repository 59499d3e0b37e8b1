import { asUserSees } from '../../../platforms/platform.ts'
import { decode } from '../../shared/decode.ts'
import { MAX_STATUS_BYTES, type PluginStatus, parseStatus, STATUS_FILE } from '../../store/status.ts'
import { type Check, pass, skip } from '../check.ts'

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
