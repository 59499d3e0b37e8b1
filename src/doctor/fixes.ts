import type { Exam } from './check.ts'

export const REQUEST_MEND = 'Run "carryover setup", and send your admin the request that it writes.'

/** How this machine gets a working install. */
export function setupFix({ diagnosis: { route, isOrganization } }: Exam): string {
  if (isOrganization) return REQUEST_MEND
  if (route === 'admin') return 'Run "carryover setup" as an Administrator.'
  return route === 'sudo' ? 'Run "carryover setup", then the sudo command that it prints.' : 'Run "carryover setup".'
}

/** How the plugin's files are put right, by who put them there. */
export function filesFix({ diagnosis, install }: Exam, installedBy?: string): string {
  if (install.source?.source !== 'directory') {
    return 'Have the current plugin pushed to the marketplace, then run "claude plugin marketplace update carryover".'
  }
  if (install.declaredBy === 'user') return 'Run "carryover setup".'
  if (installedBy) return `An admin deploys a new "carryover export ${installedBy}".`
  if (diagnosis.isOrganization)
    return 'An admin deploys the plugin\'s files: "carryover export script" or "intune" packs them.'
  return diagnosis.host.platform.elevation === 'sudo'
    ? 'Run "sudo carryover setup", which rebuilds the folder.'
    : 'Run "carryover setup" as an Administrator, which rebuilds the folder.'
}
