import { canUsersEnter, canUsersRead, type Host } from '../../../platforms/platform.ts'
import type { Trouble } from '../../policy/diagnosis.ts'
import { joined, unreadablePolicy } from '../../policy/refusals.ts'
import { type Check, fail, pass, warn } from '../check.ts'
import { wayToPlugin } from '../way-to-plugin.ts'

async function closedPluginPath(host: Host, folder: string): Promise<Trouble[]> {
  const closed = (await wayToPlugin(host, folder)).find(
    ({ stat, isInside }) => (isInside || stat.kind === 'file' ? canUsersRead(stat) : canUsersEnter(stat)) === false,
  )
  if (!closed) return []
  // A folder that only leads to the plugin may hold anything else, which must stay closed.
  const mend = closed.isInside
    ? `An admin lets every user read it: chmod -R go+rX on ${closed.path}.`
    : `An admin moves the plugin out of ${closed.path}, or lets users pass through it: chmod go+x.`
  return [{ cause: `${closed.path} cannot be read by ordinary users, so the plugin does not load for them.`, mend }]
}

export const readable: Check = {
  id: 'readable',
  async run({ diagnosis, standing, pluginFolder, probe }) {
    const { host, unreadable } = diagnosis
    const isShared = standing.declaredBy === 'managed' && standing.source?.source === 'directory'
    const plugin = isShared && pluginFolder ? await closedPluginPath(host, pluginFolder) : []
    const policies = unreadable.filter(({ place }) => !plugin.some(({ cause }) => cause.startsWith(`${place} `)))
    const trouble = joined([...policies.map(unreadablePolicy), ...plugin])
    if (!trouble) return pass('Users can read every managed file.')
    // Root's own probe proves nothing here, since root reads everything.
    const isProbedAsUser = !host.isPrivileged || host.user.ids !== undefined
    return isProbedAsUser && probe?.verdict === 'reaches' ? warn(trouble) : fail(trouble)
  },
}
