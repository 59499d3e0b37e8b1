import type { Problem } from '../shared/problem.ts'
import { blockersIn } from './blockers.ts'
import { clientProblem } from './client.ts'
import type { Findings, Route, Routing, Scope } from './diagnosis.ts'
import { declaredSource, enablesPlugin, userInstallBlockers } from './install-status.ts'
import { directorySource, managedPluginFolder, userPluginFolder } from './places.ts'
import { brokenPolicy, filesHidden, joined, unreadablePolicy } from './refusals.ts'
import type { Settings } from './settings.ts'

type Choice = Pick<Routing, 'route' | 'why' | 'isOrganization'>

const usersSource = ({ host }: Findings): Settings => directorySource(userPluginFolder(host))

function throughFiles({ host }: Findings, reason: string): Choice {
  const choose = (route: Route, how: string): Choice => ({ route, why: `${reason} ${how}`, isOrganization: false })
  if (host.isPrivileged) return choose('managed', 'Carryover goes into the managed folder.')
  return host.platform.elevation === 'sudo'
    ? choose('sudo', 'Carryover must go into the managed folder, which takes root.')
    : choose('admin', 'Carryover must go into the managed folder, which takes an Administrator.')
}

/** What shows that an organization, rather than a local file, decides this machine's policy. */
function organizationSign({ winner, helperPlace, login, sources, hidden }: Findings): string | undefined {
  if (helperPlace) return `the policyHelper in ${helperPlace}`
  const files = sources.find((source) => source.kind === 'files' && !hidden.includes(source))
  // An admin has chosen the files already, so that is where the install is upgraded.
  if (files && enablesPlugin(files.settings)) return undefined
  if (winner && winner.kind !== 'files' && winner.kind !== 'user-registry') return winner.name
  return login.kind === 'organization' ? login.name : undefined
}

function choose(findings: Findings, scope: Scope, policyStopsUsers: boolean): Choice {
  const { guard, policy, helperPlace, winner } = findings
  const forUser = (why: string): Choice => ({ route: 'user', why, isOrganization: false })
  if (scope === 'managed') return throughFiles(findings, 'You asked for --scope managed.')
  if (scope === 'user') {
    const limit =
      guard.state === 'seated' && !enablesPlugin(policy)
        ? ` ${guard.why} So /handoff will work, but compaction stays built in.`
        : ''
    return forUser(`You asked for --scope user.${limit}`)
  }
  // A managed declaration of the marketplace replaces the user's, whether or not the guard is seated.
  const isDeclared = declaredSource(policy) !== undefined
  if (!isDeclared && !helperPlace && !policyStopsUsers && enablesPlugin(policy, usersSource(findings))) {
    return forUser('The policy enables Carryover from your own folder, so an install for you alone is enough.')
  }
  if (guard.state !== 'seated' && !helperPlace && !isDeclared && !policyStopsUsers) {
    if (winner) return forUser(`${guard.why} So a mod that you install gets the compaction hook.`)
    return forUser('This machine shows no managed policy, so an install for you alone is enough.')
  }
  const sign = organizationSign(findings)
  if (sign) {
    const task = enablesPlugin(policy)
      ? 'Its policy already enables Carryover.'
      : 'Only its admin can give a mod the compaction hook.'
    return {
      route: 'admin',
      why: `An organization manages Claude Code here, through ${sign}. ${task}`,
      isOrganization: true,
    }
  }
  if (isDeclared) return throughFiles(findings, "The managed files already declare Carryover's marketplace.")
  if (guard.state !== 'seated') return throughFiles(findings, 'The managed files stop a mod that a user installs.')
  return throughFiles(findings, `${guard.why} It keeps the compaction hook from mods that users install.`)
}

function refusalOf(findings: Findings, routing: Routing, scope: Scope): Problem | undefined {
  const { client, broken, unreadable } = findings
  const writesFiles = routing.route !== 'user' && !routing.isOrganization
  // With --scope managed, root may prepare a machine whose users each bring their own client.
  const needsClient = !(scope === 'managed' && routing.route === 'managed' && client.state === 'missing')
  return (
    (needsClient ? clientProblem(client) : undefined) ??
    joined(broken.map(brokenPolicy)) ??
    (writesFiles ? (filesHidden(findings) ?? joined(unreadable.map(unreadablePolicy))) : undefined) ??
    (routing.isOrganization ? undefined : joined(routing.blockers))
  )
}

/** The least privileged route that works on this machine, for this `--scope`. */
export function routeFor(findings: Findings, scope: Scope): Routing {
  const { host, layers, policy, guard, winner, userSettings } = findings
  const userBlockers = userInstallBlockers(findings, usersSource(findings))
  const choice = choose(
    findings,
    scope,
    userBlockers.some(({ place }) => place !== userSettings.place),
  )
  const managedSource =
    (choice.isOrganization && declaredSource(policy)) || directorySource(managedPluginFolder(host.platform))
  const managedBlockers = blockersIn(layers, managedSource, 'managed')
  const routing = {
    ...choice,
    isEnabledByPolicy: enablesPlugin(policy) && winner?.kind !== 'user-registry' && managedBlockers.length === 0,
    wouldSeatGuard: !winner && guard.state !== 'seated',
    blockers: choice.route === 'user' ? userBlockers : managedBlockers,
    userBlockers,
  }
  return { ...routing, refusal: refusalOf(findings, routing, scope) }
}
