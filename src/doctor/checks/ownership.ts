import { canUsersWrite } from '../../../platforms/platform.ts'
import { type Check, fail, NOT_INSTALLED, pass, skip, unknown } from '../check.ts'
import { filesFix } from '../fixes.ts'
import { wayToPlugin } from '../way-to-plugin.ts'

export const ownership: Check = {
  id: 'ownership',
  async run(exam) {
    const { diagnosis, install, pluginFolder } = exam
    const { platform } = diagnosis.host
    if (!install.source || !pluginFolder) return NOT_INSTALLED
    if (install.declaredBy === 'user') return skip('The install is your own.')
    if (install.source.source !== 'directory') return skip('Claude Code keeps its own copy of the plugin.')
    if (!platform.managedOwner) {
      return pluginFolder.startsWith(platform.join(platform.managedFolder, ''))
        ? skip(`Access lists are not read. ${pluginFolder} inherits that of Program Files unless it was changed.`)
        : unknown(`Who can write ${pluginFolder} is unknown.`, 'See with icacls that only administrators can.')
    }
    const way = await wayToPlugin(diagnosis.host, exam.plugin, pluginFolder)
    const exposed = way.find(({ stat }) => canUsersWrite(stat))
    if (!exposed)
      return way.some(({ isInside }) => isInside) ? pass(`Only root can write ${pluginFolder}.`) : NOT_INSTALLED
    const { path, isInside } = exposed
    const closing = `gives ${path} to root and takes away others' write access (chown root, chmod go-w)`
    return fail({
      cause: `Users can write ${path}, so any of them can replace the plugin with code that has the organization's rank.`,
      fix: isInside
        ? `An admin ${closing}. ${filesFix(exam)}`
        : `An admin moves the plugin out of ${path}, or ${closing}.`,
    })
  },
}
