import { canUsersWrite } from '../../../platforms/platform.ts'
import { type Check, fail, NOT_INSTALLED, pass, skip, unknown } from '../check.ts'
import { filesMend } from '../mends.ts'
import { statsOnTheWay } from '../plugin-folder.ts'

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
    const stats = await statsOnTheWay(diagnosis.host, pluginFolder)
    const exposed = stats.find(({ stat }) => canUsersWrite(stat))
    if (!exposed)
      return stats.some(({ path }) => path.length >= pluginFolder.length)
        ? pass(`Only root can write ${pluginFolder}.`)
        : NOT_INSTALLED
    const isInside = exposed.path.length >= pluginFolder.length
    return fail({
      cause: `Users can write ${exposed.path}, so any of them can replace the plugin with code that has the organization's rank.`,
      mend: `An admin gives ${exposed.path} to root and takes away others' write access (chown root, chmod go-w).${isInside ? ` ${filesMend(exam)}` : ''}`,
    })
  },
}
