import { canUsersEnter, canUsersRead } from '../../../platforms/platform.ts'
import { joined, unreadablePolicy } from '../../policy/refusals.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, type Exam, fail, pass, warn } from '../check.ts'
import { wayToPlugin } from '../way-to-plugin.ts'

async function closedPluginPath({ diagnosis, plugin }: Exam, folder: string): Promise<Problem[]> {
  const closed = (await wayToPlugin(diagnosis.host, plugin, folder)).find(
    ({ stat, isInside }) => (isInside || stat.kind === 'file' ? canUsersRead(stat) : canUsersEnter(stat)) === false,
  )
  if (!closed) return []
  // A folder that only leads to the plugin may hold anything else, which must stay closed.
  const fix = closed.isInside
    ? `An admin lets every user read it: chmod -R go+rX on ${closed.path}.`
    : `An admin moves the plugin out of ${closed.path}, or lets users pass through it: chmod go+x.`
  return [{ cause: `${closed.path} cannot be read by ordinary users, so the plugin does not load for them.`, fix }]
}

export const readable: Check = {
  id: 'readable',
  async run(exam) {
    const { diagnosis, install, pluginFolder, probe } = exam
    const { host, unreadable } = diagnosis
    const isShared = install.declaredBy === 'managed' && install.source?.source === 'directory'
    const plugin = isShared && pluginFolder ? await closedPluginPath(exam, pluginFolder) : []
    const policies = unreadable.filter(({ place }) => !plugin.some(({ cause }) => cause.startsWith(`${place} `)))
    const problem = joined([...policies.map(unreadablePolicy), ...plugin])
    if (!problem) return pass('Users can read every managed file.')
    // Root's own probe proves nothing here, since root reads everything.
    const isProbedAsUser = !host.isPrivileged || host.user.ids !== undefined
    return isProbedAsUser && probe?.verdict === 'reaches' ? warn(problem) : fail(problem)
  },
}
