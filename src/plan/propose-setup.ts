import type { Diagnosis } from '../policy/diagnosis.ts'
import { DROP_IN_FOLDER, MANAGED_FILE, USER_FILE } from '../policy/places.ts'
import { commandFor, isCarryover } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { forFleet } from './fleet.ts'
import { firstFileWarning } from './guarded-mods.ts'
import { type Install, installChanges, refuseTakenMarketplace } from './install-changes.ts'
import { rolloutIn } from './installed-by.ts'
import type { Change, Plan } from './plan.ts'
import { type Locate, type Proposal, withChanges } from './proposal.ts'
import { forgetSource } from './removal-changes.ts'
import { administratorSteps, adminRequest } from './requests.ts'
import { sudoStep, unstaging } from './sudo.ts'
import { Tree } from './tree.ts'
import { hasForeignSource, isOurFolder, marketplaceIn } from './without-entries.ts'

export type Target = 'auto' | 'file' | 'drop-in'

export interface SetupInput extends Install {
  locate: Locate
  diagnosis: Diagnosis
  target: Target
  /** Inside Claude Code the plugin runs from this folder already, and no user install is made. */
  loadedFrom?: string
}

/** An install that is there is upgraded where it is. */
function targetFile({ plugin, managedFiles, dropIns }: Diagnosis, target: Target, managed: Tree): string {
  if (target !== 'auto') return target === 'file' ? MANAGED_FILE : managed.layout.dropIn
  const holder = managedFiles.findLast(({ settings }) =>
    isOurFolder(plugin, marketplaceIn(plugin, settings), 'managed'),
  )
  const paths = [MANAGED_FILE, ...dropIns.map((name) => `${DROP_IN_FOLDER}/${name}`)]
  const usesDropIn = dropIns.length > 0 || !isCarryover(plugin)
  return (
    paths.find((path) => managed.pathOf(path) === holder?.place) ?? (usesDropIn ? managed.layout.dropIn : MANAGED_FILE)
  )
}

/** Whether the policy in force already gives the plugin an organization's rank, from a source that is there. */
async function isGranted({ plugin, isEnabledByPolicy, policy, host }: Diagnosis): Promise<boolean> {
  if (!isEnabledByPolicy || hasForeignSource(plugin, policy, 'managed')) return isEnabledByPolicy
  const managed = new Tree(host, 'managed', plugin)
  return (await managed.stat(managed.pluginFolder)) !== undefined
}

async function managedPlan(input: SetupInput): Promise<Plan> {
  const { diagnosis, plugin, target } = input
  const managed = new Tree(diagnosis.host, 'managed', plugin)
  // An admin who serves the plugin from a source of their own keeps it.
  if (diagnosis.isEnabledByPolicy && hasForeignSource(plugin, diagnosis.policy, 'managed')) return managed.plan([])
  refuseTakenMarketplace(managed, diagnosis.policy, 'the policy')
  const rollout = await rolloutIn(managed)
  const install = rollout ? { ...input, plugin: forFleet(plugin) } : input
  const plan = managed.plan(await installChanges(managed, targetFile(diagnosis, target, managed), install))
  if (plan.changes.length === 0 || !rollout?.removal) return plan
  throw new ProblemError(
    `The ${plugin.title} in ${managed.folder} differs from this one, and belongs to the ${rollout.format} package.`,
    `Install a new package from ${commandFor(plugin, `export ${rollout.format}`)}, or first remove it: ${rollout.removal}`,
  )
}

/** The user's own part. Where a policy is to load the plugin, the user install only bridges the time until it does. */
async function userChanges(input: SetupInput, config: Tree, isPolicyNext: boolean): Promise<Change[]> {
  const { diagnosis, loadedFrom } = input
  const isByPolicy = await isGranted(diagnosis)
  const isWanted = !loadedFrom && !isByPolicy && diagnosis.route !== 'managed' && diagnosis.userBlockers.length === 0
  return [
    ...(isWanted ? await installChanges(config, USER_FILE, input) : []),
    ...(await forgetSource(config, [isPolicyNext || isByPolicy ? 'user' : 'managed'])),
  ]
}

/** Options are set where setup writes the entries. A policy that is someone else's takes none. */
async function refuseStrandedPins({ diagnosis, plugin, pins = {} }: SetupInput, isLocal: boolean): Promise<void> {
  const isOthers = !isLocal || hasForeignSource(plugin, diagnosis.policy, 'managed')
  if (Object.keys(pins).length === 0 || !isOthers || !(await isGranted(diagnosis))) return
  throw new ProblemError(
    `This machine's policy installs ${plugin.title}, and setup does not write that policy here, so --option has no place.`,
    `Set the option in /config, or have an admin pin it with ${commandFor(plugin, 'export FORMAT --option KEY=VALUE')}.`,
  )
}

export async function proposeSetup(input: SetupInput): Promise<Proposal> {
  const { diagnosis, plugin, locate } = input
  const { route, why, refusal, host } = diagnosis
  if (refusal) throw new ProblemError(refusal.cause, refusal.fix)

  const isLocal = route === 'managed' || route === 'sudo' || (route === 'admin' && !diagnosis.isOrganization)
  await refuseStrandedPins(input, isLocal)
  const managed = isLocal ? await managedPlan(input) : undefined
  const pending = managed?.changes.length ? managed : undefined
  const config = new Tree(host, 'user', plugin)
  const sudo = route === 'sudo' && pending ? await sudoStep(pending, config, locate) : undefined
  const own = [...(await userChanges(input, config, isLocal)), ...(sudo?.staging ?? (await unstaging(config)))]

  const warnings = [...diagnosis.unknowns]
  if (pending && diagnosis.wouldSeatGuard) {
    warnings.push(await firstFileWarning(host, diagnosis.userSettings.settings, plugin))
  }
  if (route === 'user') return { route, why, warnings, plans: withChanges(config.plan(own)) }
  if (route === 'managed' && managed) return { route, why, warnings, plans: withChanges(managed, config.plan(own)) }

  const common = { route, why, warnings, plans: withChanges(config.plan(own)) }
  if (isLocal ? !pending : await isGranted(diagnosis)) {
    return { ...common, why: `This machine's policy already turns ${plugin.title} on.` }
  }
  const waiting = isCarryover(plugin) ? '/handoff, too,' : `all of ${plugin.title}`
  warnings.push(...diagnosis.userBlockers.map(({ cause }) => `${cause} So ${waiting} waits for the step below.`))
  if (!pending) return { ...common, instructions: adminRequest(diagnosis, plugin, input.pins) }
  if (sudo) return { ...common, elevated: pending, command: sudo.command }
  const copyAt =
    input.loadedFrom ?? (diagnosis.userBlockers.length === 0 ? config.pathOf(config.pluginFolder) : undefined)
  return { ...common, elevated: pending, instructions: administratorSteps(pending, diagnosis, 'setup', copyAt) }
}
