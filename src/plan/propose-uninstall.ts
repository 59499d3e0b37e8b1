import type { Findings } from '../policy/diagnosis.ts'
import { forgetSource } from './forget-source.ts'
import { rolloutIn } from './installed-by.ts'
import { DROP_IN_FOLDER, MANAGED_FILE, USER_FILE } from './layout.ts'
import { type Locate, type Proposal, withChanges } from './proposal.ts'
import { removalChanges } from './removal-changes.ts'
import { administratorSteps, removalRequest } from './requests.ts'
import { quote } from './shell.ts'
import { sudoStep, unstaging } from './sudo.ts'
import { Tree } from './tree.ts'
import { hasForeignSource, mentionsUs } from './without-entries.ts'

/** Removes what lies on this machine, by the route that this process's rights allow. */
async function proposeLocal({ host, dropIns }: Findings, locate: Locate): Promise<Proposal> {
  const [config, tree] = [new Tree(host, 'user'), new Tree(host, 'managed')]
  const own = [...(await forgetSource(config, ['user', 'managed'])), ...(await removalChanges(config, [USER_FILE]))]
  const plans = withChanges(config.plan([...(await unstaging(config)), ...own]))
  const rollout = await rolloutIn(tree)
  if (rollout?.removal) {
    const why = `The managed install belongs to the ${rollout.format} package, so its package manager must remove it.`
    if (!host.isImage) return { route: 'sudo', why, plans, warnings: [], command: rollout.removal }
    return { route: 'admin', why, plans, warnings: [], instructions: `Inside the image, run: ${rollout.removal}` }
  }

  const managed = tree.plan(
    await removalChanges(tree, [MANAGED_FILE, ...dropIns.map((name) => `${DROP_IN_FOLDER}/${name}`)]),
  )
  if (managed.changes.length === 0) {
    return { route: 'user', why: 'The managed folder holds nothing that setup added.', plans, warnings: [] }
  }
  const why = `Carryover is installed for everyone, in ${tree.folder}.`
  const warnings = rollout
    ? [`A rollout (${rollout.format}) installed it, and will again unless that is withdrawn.`]
    : []
  if (host.isPrivileged) return { route: 'managed', why, warnings, plans: [managed, ...plans] }
  if (host.platform.elevation === 'administrator') {
    const instructions = administratorSteps(managed, host, 'uninstall')
    return { route: 'admin', why, warnings, plans, elevated: managed, instructions }
  }
  const { staging, command, script } = await sudoStep(managed, config, locate)
  return {
    route: 'sudo',
    why,
    warnings,
    plans: withChanges(config.plan([...own, ...staging])),
    elevated: managed,
    command: `${command} && rm -f ${quote(script)}`,
  }
}

export async function proposeUninstall(findings: Findings, locate: Locate): Promise<Proposal> {
  const local = await proposeLocal(findings, locate)
  const { place, settings } = findings.userSettings
  if (hasForeignSource(settings, 'user')) {
    local.warnings.push(`${place} loads Carryover from a source that setup did not add. Remove that one in /plugin.`)
  }
  const elsewhere = findings.sources.filter((source) =>
    source.kind === 'files' ? hasForeignSource(source.settings, 'managed') : mentionsUs(source.settings),
  )
  if (elsewhere.length === 0) return local
  const instructions = [local.instructions, removalRequest(elsewhere)].filter(Boolean).join('\n\n')
  if (local.route !== 'user') return { ...local, instructions }
  return { ...local, route: 'admin', why: "Your organization's policy names Carryover.", instructions }
}
