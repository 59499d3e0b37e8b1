import { type Check, fail, pass, skip, unknown, warn } from '../check.ts'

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
