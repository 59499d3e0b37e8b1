import type { Host } from '../../platforms/platform.ts'
import { CARRYOVER, isCarryover, type PluginSpec } from '../product/plugin.ts'
import type { Problem } from '../shared/problem.ts'
import { blockersIn } from './blockers.ts'
import { clientProblem } from './client.ts'
import type { Diagnosis, Route, Routing, SetupScope, Situation } from './diagnosis.ts'
import { inspect, type Known } from './inspect.ts'
import { declaredSource, enablesPlugin, userInstallBlockers } from './install-status.ts'
import { directorySource, managedPluginFolder, userPluginFolder } from './places.ts'
import { brokenPolicy, filesHidden, joined, unreadablePolicy } from './refusals.ts'
import type { Settings } from './settings.ts'

type Choice = Pick<Routing, 'route' | 'why' | 'isOrganization'>

const usersSource = ({ host, plugin }: Situation): Settings => directorySource(userPluginFolder(host, plugin))

function throughFiles({ host, plugin }: Situation, reason: string): Choice {
  const choose = (route: Route, how: string): Choice => ({ route, why: `${reason} ${how}`, isOrganization: false })
  if (host.isPrivileged) return choose('managed', `${plugin.title} goes into the managed folder.`)
  return host.platform.elevation === 'sudo'
    ? choose('sudo', `${plugin.title} must go into the managed folder, which takes root.`)
    : choose('admin', `${plugin.title} must go into the managed folder, which takes an Administrator.`)
}

/** What shows that an organization, rather than a local file, decides this machine's policy. */
function organizationSign({ plugin, winner, helperPlace, login, sources, hidden }: Situation): string | undefined {
  if (helperPlace) return `the policyHelper in ${helperPlace}`
  const files = sources.find((source) => source.kind === 'files' && !hidden.includes(source))
  // An admin has chosen the files already, so that is where the install is upgraded.
  if (files && enablesPlugin(plugin, files.settings)) return undefined
  if (winner && winner.kind !== 'files' && winner.kind !== 'user-registry') return winner.name
  return login.kind === 'organization' ? login.name : undefined
}

function choose(situation: Situation, scope: SetupScope, policyStopsUsers: boolean): Choice {
  const { plugin, guard, policy, helperPlace, winner } = situation
  const isGuarded = guard.state === 'seated' && plugin.guardedEvents.length > 0
  const forUser = (why: string): Choice => ({ route: 'user', why, isOrganization: false })
  if (scope === 'managed') return throughFiles(situation, 'You asked for --scope managed.')
  if (scope === 'user') {
    const effect = isCarryover(plugin)
      ? '/handoff will work, but compaction stays built in'
      : `${plugin.title} will load without ${plugin.guardedHooks}`
    const limit = isGuarded && !enablesPlugin(plugin, policy) ? ` ${guard.why} So ${effect}.` : ''
    return forUser(`You asked for --scope user.${limit}`)
  }
  // A managed declaration of the marketplace replaces the user's, whether or not the guard is seated.
  const isDeclared = declaredSource(plugin, policy) !== undefined
  if (!isDeclared && !helperPlace && !policyStopsUsers && enablesPlugin(plugin, policy, usersSource(situation))) {
    return forUser(`The policy enables ${plugin.title} from your own folder, so an install for you alone is enough.`)
  }
  if (!isGuarded && !helperPlace && !isDeclared && !policyStopsUsers) {
    if (plugin.guardedEvents.length === 0) {
      return forUser(`The guard withholds nothing from ${plugin.title}, so an install for you alone is enough.`)
    }
    if (winner) return forUser(`${guard.why} So a mod that you install gets ${plugin.guardedHooks}.`)
    return forUser('This machine shows no managed policy, so an install for you alone is enough.')
  }
  const sign = organizationSign(situation)
  if (sign) {
    const task = enablesPlugin(plugin, policy)
      ? `Its policy already enables ${plugin.title}.`
      : `Only its admin can ${isGuarded ? `give a mod ${plugin.guardedHooks}` : `let ${plugin.title} load`}.`
    return {
      route: 'admin',
      why: `An organization manages Claude Code here, through ${sign}. ${task}`,
      isOrganization: true,
    }
  }
  if (isDeclared) return throughFiles(situation, `The managed files already declare ${plugin.title}'s marketplace.`)
  if (!isGuarded)
    return throughFiles(situation, `The managed files stop a ${plugin.isMod ? 'mod' : 'plugin'} that a user installs.`)
  return throughFiles(situation, `${guard.why} It keeps ${plugin.guardedHooks} from mods that users install.`)
}

function refusalOf(situation: Situation, routing: Routing, scope: SetupScope): Problem | undefined {
  const { client, broken, unreadable } = situation
  const writesFiles = routing.route !== 'user' && !routing.isOrganization
  // With --scope managed, root may prepare a machine whose users each bring their own client.
  const needsClient = !(scope === 'managed' && routing.route === 'managed' && client.state === 'missing')
  return (
    (needsClient ? clientProblem(client) : undefined) ??
    joined(broken.map(brokenPolicy)) ??
    (writesFiles ? (filesHidden(situation) ?? joined(unreadable.map(unreadablePolicy))) : undefined) ??
    (routing.isOrganization ? undefined : joined(routing.blockers))
  )
}

/** The least privileged route that works on this machine, for this `--scope`. */
function routeFor(situation: Situation, scope: SetupScope): Routing {
  const { plugin, host, layers, policy, guard, winner, userSettings } = situation
  const userBlockers = userInstallBlockers(situation, usersSource(situation))
  const choice = choose(
    situation,
    scope,
    userBlockers.some(({ place }) => place !== userSettings.place),
  )
  const managedSource =
    (choice.isOrganization && declaredSource(plugin, policy)) ||
    directorySource(managedPluginFolder(host.platform, plugin))
  const managedBlockers = blockersIn(plugin, layers, managedSource, 'managed')
  const routing = {
    ...choice,
    isEnabledByPolicy:
      enablesPlugin(plugin, policy) && winner?.kind !== 'user-registry' && managedBlockers.length === 0,
    wouldSeatGuard: !winner && guard.state !== 'seated',
    blockers: choice.route === 'user' ? userBlockers : managedBlockers,
    userBlockers,
  }
  return { ...routing, refusal: refusalOf(situation, routing, scope) }
}

/** What this machine shows, and the route that setup takes on it. */
export async function diagnose(
  host: Host,
  scope: SetupScope = 'auto',
  known: Known = {},
  plugin: PluginSpec = CARRYOVER,
): Promise<Diagnosis> {
  const situation = { ...(await inspect(host, known)), plugin }
  return { ...situation, ...routeFor(situation, scope) }
}
