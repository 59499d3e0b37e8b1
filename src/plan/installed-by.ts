import { NAME } from '../product/identity.ts'
import { decode } from '../shared/decode.ts'
import { INSTALLED_BY } from './layout.ts'
import type { Tree } from './tree.ts'

const PACKAGE_REMOVALS = new Map([
  ['deb', `sudo dpkg --purge ${NAME}`],
  ['rpm', `sudo rpm -e ${NAME}`],
])

export interface Rollout {
  /** The export format. */
  format: string
  /** Set where a package manager owns the files. */
  removal?: string
}

/** The exported rollout that made the managed install, if one did. */
export async function rolloutIn(managed: Tree): Promise<Rollout | undefined> {
  const content = await managed.peek(INSTALLED_BY)
  const format = content && /^\w+/.exec(decode(content))?.[0]
  return format ? { format, removal: PACKAGE_REMOVALS.get(format) } : undefined
}
