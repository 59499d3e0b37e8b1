import { join, normalize } from 'node:path'
import { nodeFiles } from '../../platforms/node/files.ts'
import type { NodeHost } from '../../platforms/node/host.ts'
import { borrowRights } from '../../platforms/node/rights.ts'
import { counted } from '../handoff/markdown.ts'
import { layoutOf } from '../policy/places.ts'
import { CARRYOVER } from '../product/plugin.ts'
import { findPurges, purge } from '../store/purge.ts'
import type { Deletion } from './wizard/carry-out.ts'

/** What `uninstall --purge` deletes. Under sudo it is found and deleted with the user's own rights. */
export async function storedFiles({ user, configFolder }: NodeHost): Promise<Deletion | undefined> {
  const store = { files: nodeFiles, configFolder }
  const asUser = <Value>(work: () => Promise<Value>): Promise<Value> => {
    const giveBack = borrowRights(user)
    return work().finally(giveBack)
  }
  // The sudo command reads its script after the purge. That command removes it, or else uninstall's plan does.
  const script = join(configFolder, layoutOf(CARRYOVER).stagedScript)
  const purges = (await asUser(() => findPurges(store, process.cwd())))
    .map((one) => ({ ...one, files: one.files.filter((path) => normalize(path) !== script) }))
    .filter(({ files }) => files.length > 0)
  if (purges.length === 0) return undefined
  return {
    heading: 'Deleted for good: handoffs, drafts, page links, the log and your templates',
    lines: purges.map(({ folder, files }) => `${folder} (${counted(files.length, 'file')})`),
    paths: purges.flatMap(({ files }) => files),
    apply: () => asUser(() => purge(store, purges)),
  }
}
