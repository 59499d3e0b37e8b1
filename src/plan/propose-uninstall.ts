import type { Situation } from '../policy/diagnosis.ts'
import { DROP_IN_FOLDER, MANAGED_FILE, USER_FILE } from '../policy/places.ts'
import { rolloutIn } from './installed-by.ts'
import { type Locate, type Proposal, withChanges } from './proposal.ts'
import { forgetSource, removalChanges } from './removal-changes.ts'
import { administratorSteps, removalRequest } from './requests.ts'
import { quote } from './shell.ts'
import { sudoStep, unstaging } from './sudo.ts'
import { Tree } from './tree.ts'
import { hasForeignSource, mentionsUs } from './without-entries.ts'

/** Removes what lies on this machine, by the route that this process's rights allow. */
async function proposeLocal(situation: Situation, locate: Locate): Promise<Proposal> {
  const { plugin, host, dropIns } = situation
  const [config, tree] = [new Tree(host, 'user', plugin), new Tree(host, 'managed', plugin)]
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
  const why = `${plugin.title} is installed for everyone, in ${tree.folder}.`
  const warnings = rollout
    ? [`A rollout (${rollout.format}) installed it, and will again unless that is withdrawn.`]
    : []
  if (host.isPrivileged) return { route: 'managed', why, warnings, plans: [managed, ...plans] }
  if (host.platform.elevation === 'administrator') {
    const instructions = administratorSteps(managed, situation, 'uninstall')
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

export async function proposeUninstall(situation: Situation, locate: Locate): Promise<Proposal> {
  const { plugin } = situation
  const local = await proposeLocal(situation, locate)
  const { place, settings } = situation.userSettings
  if (hasForeignSource(plugin, settings, 'user')) {
    local.warnings.push(
      `${place} loads ${plugin.title} from a source that setup did not add. Remove that one in /plugin.`,
    )
  }
  const elsewhere = situation.sources.filter((source) =>
    source.kind === 'files'
      ? hasForeignSource(plugin, source.settings, 'managed')
      : mentionsUs(plugin, source.settings),
  )
  if (elsewhere.length === 0) return local
  const instructions = [local.instructions, removalRequest(plugin, elsewhere)].filter(Boolean).join('\n\n')
  if (local.route !== 'user') return { ...local, instructions }
  return { ...local, route: 'admin', why: `Your organization's policy names ${plugin.title}.`, instructions }
}
