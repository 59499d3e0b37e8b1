import { proposeUninstall } from '../plan/propose-uninstall.ts'
import { inspect } from '../policy/inspect.ts'
import { UNKNOWN_LOGIN } from '../policy/login.ts'
import { isCarryover } from '../product/plugin.ts'
import { EXIT, type ExitCode, UsageError } from './command.ts'
import { storedFiles } from './purge.ts'
import { hostFor, type ImageFlags, specFor } from './shared-flags.ts'
import { carryOut, failingInJson, report, type WizardFlags, type WizardJob } from './wizard/carry-out.ts'
import { say } from './wizard/screen.ts'

export async function run(flags: WizardFlags & ImageFlags & { plugin?: string; purge?: boolean }): Promise<ExitCode> {
  if (flags.purge && (flags.root || flags.plugin))
    throw new UsageError('--purge deletes your own handoffs, so it goes with neither --root nor --plugin.')
  const host = hostFor(flags)
  // The way back depends on neither the client nor the login, so it works when Claude Code is gone or cannot start.
  const findings = await inspect(host, { client: { state: 'unknown' }, login: UNKNOWN_LOGIN })
  const plugin = await specFor(flags.plugin)
  const orFail = failingInJson(flags, host.isPrivileged ? 'managed' : 'user')
  const proposal = await proposeUninstall({ ...findings, plugin }, host.locate).catch(orFail)
  const deletion = flags.purge ? await storedFiles(host) : undefined
  const job: WizardJob = { name: 'uninstall', plugin, host, flags, proposal, deletion, rows: [] }
  const progress = await carryOut(job).catch(failingInJson(flags, proposal.route))
  if (report(job, progress)) return EXIT.leftToPerson
  if (!deletion && proposal.plans.length === 0 && !proposal.command && !proposal.instructions) {
    progress.show(say('Nothing that setup adds is here, so there is nothing to change.', 'done'))
  } else if (!flags.dryRun) {
    const kept = isCarryover(plugin) ? 'Your handoffs, options and edited templates' : 'Your options and its data'
    const rest = flags.purge ? ', and so is what it stored. Your options stay.' : `. ${kept} stay.`
    progress.show(say(`${plugin.title} is removed${rest}`, 'done'))
  }
  return EXIT.done
}
