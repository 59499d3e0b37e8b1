import { proposeUninstall } from '../plan/propose-uninstall.ts'
import { inspect } from '../policy/inspect.ts'
import { UNKNOWN_LOGIN } from '../policy/login.ts'
import { isCarryover } from '../product/plugin.ts'
import { EXIT, type ExitCode } from './errors.ts'
import { hostFor, type ImageFlags } from './host.ts'
import { specFor } from './plugin-flags.ts'
import { carryOut, type Flags, failingInJson, type Job, report } from './wizard/carry-out.ts'
import { say } from './wizard/screen.ts'

export async function run(flags: Flags & ImageFlags & { plugin?: string }): Promise<ExitCode> {
  const host = hostFor(flags)
  // The way back depends on neither the client nor the login, so it works when Claude Code is gone or cannot start.
  const findings = await inspect(host, { client: { state: 'unknown' }, login: UNKNOWN_LOGIN })
  const plugin = await specFor(flags.plugin)
  const orFail = failingInJson(flags, host.isPrivileged ? 'managed' : 'user')
  const proposal = await proposeUninstall({ ...findings, plugin }, host.locate).catch(orFail)
  const job: Job = { name: 'uninstall', plugin, host, flags, proposal, rows: [] }
  const progress = await carryOut(job).catch(failingInJson(flags, proposal.route))
  if (report(job, progress)) return EXIT.leftToPerson
  if (proposal.plans.length === 0 && !proposal.command && !proposal.instructions) {
    progress.show(say('Nothing that setup adds is here, so there is nothing to change.', 'done'))
  } else if (!flags.dryRun) {
    const kept = isCarryover(plugin) ? 'Your handoffs, options and edited templates' : 'Your options and its data'
    progress.show(say(`${plugin.title} is removed. ${kept} stay.`, 'done'))
  }
  return EXIT.done
}
