import { decode } from '../shared/text.ts'
import type { Tree } from './tree.ts'

const PACKAGE_REMOVALS = new Map([
  ['deb', 'sudo dpkg --purge'],
  ['rpm', 'sudo rpm -e'],
])

export interface InstalledRollout {
  /** The export format. */
  format: string
  /** Set where a package manager owns the files. */
  removal?: string
}

/** The exported rollout that made the managed install, if one did. */
export async function rolloutIn(managed: Tree): Promise<InstalledRollout | undefined> {
  const content = await managed.peek(managed.layout.installedBy)
  const format = content && /^\w+/.exec(decode(content))?.[0]
  if (!format) return undefined
  const remover = PACKAGE_REMOVALS.get(format)
  return { format, removal: remover && `${remover} ${managed.plugin.slug}` }
}
