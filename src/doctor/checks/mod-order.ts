import { lastLayer } from '../../policy/in-force.ts'
import { asObject } from '../../policy/settings.ts'
import { type Check, type CheckResult, type Exam, fail, pass, skip, unknown } from '../check.ts'

const TRY_IT = 'Run /compact in Claude Code, and see whether it hands off.'

function taken({ diagnosis: { layers, userSettings } }: Exam, id: string, isEarlier: boolean): CheckResult {
  const managed = lastLayer(layers, ({ enabledPlugins }) => asObject(enabledPlugins)[id] === true)
  const effect = isEarlier ? 'before Carryover sees it' : "after Carryover passes it on, and so in Carryover's place"
  return fail({
    cause: `The mod ${id}, enabled in ${(managed ?? userSettings).place}, answers the compaction ${effect}.`,
    fix: managed ? `An admin disables ${id}, or has it call next.` : `Run "claude plugin disable ${id}".`,
  })
}

export const modOrder: Check = {
  id: 'mod-order',
  isCarryoverOnly: true,
  run(exam) {
    const { probe } = exam
    if (!probe?.rivals) return skip('Only a live probe that reaches the plugin shows what other mods do.')
    const { mods, taker, onRequests } = probe.rivals
    if (taker) return taken(exam, taker.id, taker.isEarlier)
    if (probe.verdict !== 'reaches') return unknown(probe.detail, TRY_IT)
    if (onRequests.length > 0) {
      const doubt = "hears Claude Code's summary request before Carryover, and takes its place if it answers"
      return unknown(onRequests.map((id) => `The mod ${id} ${doubt}.`).join('\n'), TRY_IT)
    }
    return pass(
      mods.length > 0 ? `Other mods pass the compaction on: ${mods.join(', ')}.` : 'No other mod hooks compaction.',
    )
  },
}
