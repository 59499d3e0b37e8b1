import type { Stat } from '../../platforms/machine.ts'
import type { Host } from '../../platforms/platform.ts'
import { PLUGIN_FILES } from '../product/identity.ts'

export interface Step {
  path: string
  stat: Stat
  /** Whether it is the plugin's folder or lies in it, as opposed to leading there. */
  isInside: boolean
}

const withParents = (path: string): string[] =>
  [...path.matchAll(/[^\\/](?=[\\/]|$)/g)].map(({ index }) => path.slice(0, index + 1))

/** The plugin's files and every folder on the way to them, by way of links too. Any of them can expose or shut it. */
export async function wayToPlugin({ machine, platform }: Host, folder: string): Promise<Step[]> {
  const toFiles = new Set(PLUGIN_FILES.flatMap((name) => withParents(platform.join(folder, name))))
  const above = new Set(withParents(folder).slice(0, -1))
  const steps: Step[] = []
  const paths = new Set(toFiles)
  // What is added to a set while it is walked is walked too.
  for (const path of paths) {
    const stat = await machine.stat(path).catch(() => undefined)
    if (!stat) continue
    steps.push({ path, stat, isInside: toFiles.has(path) && !above.has(path) })
    const target = await machine.linkTarget?.(path)
    if (!target) continue
    const inFull = platform.isAbsolute(target) ? target : path.replace(/[^\\/]+$/, () => target)
    for (const parent of withParents(inFull)) paths.add(parent)
  }
  return steps
}
