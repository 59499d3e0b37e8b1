import { commandFor, type PluginSpec } from '../product/plugin.ts'
import type { Exam } from './check.ts'

export const requestFix = (plugin: PluginSpec): string =>
  `Run ${commandFor(plugin, 'setup')}, and send your admin the request that it writes.`

/** How this machine gets a working install. */
export function setupFix({ plugin, diagnosis: { route, isOrganization } }: Exam): string {
  if (isOrganization) return requestFix(plugin)
  if (route === 'admin') return `Run ${commandFor(plugin, 'setup')} as an Administrator.`
  return route === 'sudo'
    ? `Run ${commandFor(plugin, 'setup')}, then the sudo command that it prints.`
    : `Run ${commandFor(plugin, 'setup')}.`
}

/** How the plugin's files are put right, by who put them there. */
export function filesFix({ plugin, diagnosis, install }: Exam, installedBy?: string): string {
  if (install.source?.source !== 'directory') {
    return `Have the current plugin pushed to the marketplace, then run "claude plugin marketplace update ${plugin.marketplace}".`
  }
  if (install.declaredBy === 'user') return `Run ${commandFor(plugin, 'setup')}.`
  if (installedBy) return `An admin deploys a new ${commandFor(plugin, `export ${installedBy}`)}.`
  if (diagnosis.isOrganization)
    return `An admin deploys the plugin's files: ${commandFor(plugin, 'export script')} or "intune" packs them.`
  return diagnosis.host.platform.elevation === 'sudo'
    ? `Run "sudo ${commandFor(plugin, 'setup').slice(1)}, which rebuilds the folder.`
    : `Run ${commandFor(plugin, 'setup')} as an Administrator, which rebuilds the folder.`
}
