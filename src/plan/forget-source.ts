import { NAME } from '../product/identity.ts'
import { KNOWN_MARKETPLACES } from './layout.ts'
import type { Change, Plan } from './plan.ts'
import type { Tree } from './tree.ts'
import { isOurFolder } from './without-entries.ts'

/**
 * Drops the client's record that the marketplace came from one of our folders. When a policy names another source
 * than that record, the client sets the user's options aside; without a record it notes the new source and keeps them.
 */
export async function forgetSource(config: Tree, scopes: Plan['scope'][]): Promise<Change[]> {
  const file = await config.settingsFile(KNOWN_MARKETPLACES).catch(() => undefined)
  if (!file || !scopes.some((scope) => isOurFolder(file.settings[NAME], scope))) return []
  const { [NAME]: _ours, ...others } = file.settings
  return [{ kind: 'file', role: 'cache', path: file.path, before: file.content, after: config.edited(file, others) }]
}
