import { switchedOn } from '../../doctor/checks/switched-on.ts'
import { probe } from '../../doctor/probe.ts'
import type { Install } from '../../plan/install-changes.ts'
import { adminRequest } from '../../plan/requests.ts'
import type { Diagnosis, SetupScope } from '../../policy/diagnosis.ts'
import { installStatusOf } from '../../policy/install-status.ts'
import { diagnose } from '../../policy/route.ts'
import { commandFor, isCarryover } from '../../product/plugin.ts'
import { ProblemError } from '../../shared/problem.ts'
import { type Show, say } from './screen.ts'

export interface LiveResult {
  /** Set when the client shows an organization's guard that the machine did not. */
  request?: string
  failure?: ProblemError
}

/** Starts Claude Code as the user, with no API request, to see whether the install really took. */
export async function checkLive(
  diagnosis: Diagnosis,
  { plugin, pins }: Install,
  scope: SetupScope,
  show: Show,
): Promise<LiveResult> {
  const { verdict, tier, detail, isGuardSeated } = await probe(diagnosis.host, diagnosis.client, plugin)
  if (verdict === 'reaches' && !isCarryover(plugin)) {
    show(say(`Live check: ${detail}`, 'done'))
    return {}
  }
  if (verdict === 'reaches') {
    // Setup may just have set an option that switches the handoff off.
    const now = await diagnose(diagnosis.host, scope, { client: diagnosis.client, login: diagnosis.login }, plugin)
    const { status, message, fix } = await switchedOn.run({
      diagnosis: now,
      install: installStatusOf(now),
      plugin,
    })
    if (status === 'pass') show(say(`Live check: your next compaction will be a handoff (tier ${tier}).`, 'done'))
    else show(say(`Live check: the plugin has the compaction hook (tier ${tier}). But:\n${message}\n${fix}`, 'warning'))
    return {}
  }
  if (verdict === 'unknown') {
    show(say(`The live check could not tell whether it worked. ${detail}`, 'warning'))
    return {}
  }
  if (verdict === 'withheld' && isGuardSeated && tier === 'user' && diagnosis.route === 'user') {
    show(
      say(
        `Live check: the plugin loads${isCarryover(plugin) ? ' and /handoff works' : ''}, but the guard withholds ${plugin.guardedHooks}.`,
        'warning',
      ),
    )
    return scope === 'user' ? {} : { request: adminRequest(diagnosis, plugin, pins) }
  }
  const cause = `The files are in place, but ${isCarryover(plugin) ? 'compaction does not reach the plugin' : 'the plugin does not work'}. ${detail}`
  return { failure: new ProblemError(cause, `Run ${commandFor(plugin, 'doctor')} for the cause and its fix.`) }
}
