import { nodeFiles } from '../../../platforms/node/files.ts'
import { sharedFilesOf } from '../../store/prune.ts'
import { rootsWithCopies } from '../../store/purge.ts'
import { type Check, pass, skip, warn } from '../check.ts'

/** 0.1.0 put a page there too, and gave the seconds in a file's heading. */
const OLD_START = /^(?:<!doctype|# Handoff of \S+ \d\d:\d\d:\d\d)/

/** Names sort by time, so those of 0.1.0 come first in a folder. */
const OLDEST_LOOKED_AT = 100

export const oldHandoffs: Check = {
  id: 'old-handoffs',
  isCarryoverOnly: true,
  async run({ project, diagnosis: { host } }) {
    if (host.isImage) return skip('Projects are not looked at in an image.')
    const store = { files: nodeFiles, configFolder: host.configFolder }
    const roots = new Set<string>()
    for (const root of await rootsWithCopies(store, project)) {
      let looked = 0
      for (const [, path] of await sharedFilesOf(store, root, () => looked++ < OLDEST_LOOKED_AT)) {
        if (!roots.has(root) && OLD_START.test(new TextDecoder().decode(await nodeFiles.read(path, { length: 40 }))))
          roots.add(root)
      }
    }
    if (roots.size === 0) return pass('No project has handoffs that 0.1.0 wrote.')
    const others = roots.size - Number(roots.has(project ?? ''))
    const where = [
      ...(others < roots.size ? ['this project'] : []),
      ...(others > 0 ? [`${others} other project${others > 1 ? 's' : ''}`] : []),
    ]
    return warn({
      cause: `Carryover 0.1.0 left handoffs in .carryover/handoff of ${where.join(' and ')}. They may hold your prompts, and a package built there can ship them.`,
      fix: 'Delete that folder, which loses those briefs and keeps their ledgers; or run "carryover handoffs prune --older-than 1d --all-projects", which lists what goes and asks.',
    })
  },
}
