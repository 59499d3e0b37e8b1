import { canUsersWrite } from '../../../platforms/platform.ts'
import { type Check, fail, NOT_INSTALLED, pass, skip, unknown } from '../check.ts'
import { filesMend } from '../mends.ts'
import { wayToPlugin } from '../way-to-plugin.ts'

export const ownership: Check = {
  id: 'ownership',
  async run(exam) {
    const { diagnosis, standing, pluginFolder } = exam
    const { platform } = diagnosis.host
    if (!standing.source || !pluginFolder) return NOT_INSTALLED
    if (standing.declaredBy === 'user') return skip('The install is your own.')
    if (standing.source.source !== 'directory') return skip('Claude Code keeps its own copy of the plugin.')
    if (!platform.managedOwner) {
      return pluginFolder.startsWith(platform.join(platform.managedFolder, ''))
        ? skip(`Access lists are not read. ${pluginFolder} inherits that of Program Files unless it was changed.`)
        : unknown(`Who can write ${pluginFolder} is unknown.`, 'See with icacls that only administrators can.')
    }
    const way = await wayToPlugin(diagnosis.host, pluginFolder)
    const exposed = way.find(({ stat }) => canUsersWrite(stat))
    if (!exposed)
      return way.some(({ isInside }) => isInside) ? pass(`Only root can write ${pluginFolder}.`) : NOT_INSTALLED
    const { path, isInside } = exposed
    const closing = `gives ${path} to root and takes away others' write access (chown root, chmod go-w)`
    return fail({
      cause: `Users can write ${path}, so any of them can replace the plugin with code that has the organization's rank.`,
      mend: isInside
        ? `An admin ${closing}. ${filesMend(exam)}`
        : `An admin moves the plugin out of ${path}, or ${closing}.`,
    })
  },
}
