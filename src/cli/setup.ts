import type { NodeHost } from '../../platforms/node/host.ts'
import { applyPlan } from '../install/apply.ts'
import { proposeSetup, type Target } from '../plan/propose-setup.ts'
import { quote } from '../plan/shell.ts'
import { unstaging } from '../plan/sudo.ts'
import { Tree } from '../plan/tree.ts'
import type { SetupScope } from '../policy/diagnosis.ts'
import { diagnose } from '../policy/route.ts'
import { EXIT, type ExitCode } from './command.ts'
import { hostFor, type ImageFlags, pinnedOptions, pluginFor } from './shared-flags.ts'
import { carryOut, failingInJson, report, type WizardFlags, type WizardJob } from './wizard/carry-out.ts'
import { findingRows } from './wizard/describe.ts'
import { checkLive } from './wizard/live-check.ts'
import { say } from './wizard/screen.ts'

interface SetupFlags extends WizardFlags, ImageFlags {
  scope: SetupScope
  target: Target
  plugin?: string
  option?: string[]
  allowDowngrade?: boolean
}

function equivalentCommand(flags: SetupFlags, host: NodeHost): string {
  const { scope, target, plugin, root, platform, option = [], allowDowngrade } = flags
  const chosen = Object.entries({ scope, target, plugin, root, platform }).filter(
    ([, value]) => value && value !== 'auto',
  )
  const words = [...chosen, ...option.map((pair) => ['option', pair])].map(
    ([flag, value = '']) => `--${flag} ${quote(value)}`,
  )
  if (allowDowngrade) words.push('--allow-downgrade')
  return [...(host.user.ids ? ['sudo'] : []), 'carryover setup', ...words, '--yes'].join(' ')
}

export async function run(flags: SetupFlags): Promise<ExitCode> {
  const host = hostFor(flags)
  const plugin = await pluginFor(flags.plugin)
  const pins = pinnedOptions(plugin, flags.option)
  const diagnosis = await diagnose(host, flags.scope, {}, plugin)
  const orFail = failingInJson(flags, diagnosis.route)
  const proposal = await proposeSetup({
    diagnosis,
    plugin,
    pins,
    allowsDowngrade: flags.allowDowngrade,
    target: flags.target,
    locate: host.locate,
  }).catch(orFail)
  const job: WizardJob = { name: 'setup', plugin, host, flags, proposal, rows: findingRows(diagnosis) }
  const progress = await carryOut(job).catch(orFail)
  const { show, wasAsked, isCommandLeft } = progress

  const ranSudo = proposal.command !== undefined && !isCommandLeft
  const config = new Tree(host, 'user', plugin)
  if (ranSudo) applyPlan(host, config.plan(await unstaging(config)))
  if (proposal.plans.length === 0 && !proposal.elevated && !proposal.instructions)
    show(say('Nothing to change.', 'done'))

  const isFinished = !flags.dryRun && !isCommandLeft && !proposal.instructions && !host.isImage
  const { request, failure } = isFinished ? await checkLive(diagnosis, { plugin, pins }, flags.scope, show) : {}
  if (proposal.plans.length > 0 && !flags.dryRun && !ranSudo && !host.isImage && !failure) {
    show(say('Sessions that are running now need a restart, or /reload-plugins.'))
  }
  const outcome = request ? { ...proposal, route: 'admin' as const, instructions: request } : proposal
  const isStepLeft = report({ ...job, proposal: outcome }, progress)
  if (failure) throw failure
  if (wasAsked) show(say(`Next time: ${equivalentCommand(flags, host)}`, 'faint'))
  return isStepLeft ? EXIT.leftToPerson : EXIT.done
}
