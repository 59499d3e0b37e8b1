import type { EngineInterface } from 'claude-code'
import { pointerFile } from '../../handoff/locations.ts'
import type { Options } from '../../product/options.ts'
import { isServed } from '../../viewer/links.ts'
import { DAY_MS, deleteHandoffs, handoffsBefore } from '../../viewer/prune.ts'
import { readPointer } from '../../viewer/records.ts'
import { tell } from '../panel/tell.ts'
import { clientDisk } from './disk.ts'
import { ensureServer } from './server.ts'

async function tend($: EngineInterface, { keepDays, viewer }: Options, configFolder: string): Promise<void> {
  const disk = clientDisk($)
  const pointer = await readPointer(disk, pointerFile(configFolder, await $.session.id()))
  if (viewer && isServed(pointer?.link ?? '')) await ensureServer($, configFolder, viewer)
  if (keepDays === 0) return
  const project = { disk, root: await $.session.root(), configFolder }
  const old = await handoffsBefore(project, Date.now() - keepDays * DAY_MS)
  // The conversation that is being resumed still refers to its handoff.
  const unused = old.filter(({ id }) => !pointer?.record.endsWith(`/${id}.json`))
  await deleteHandoffs(project, unused)
}

/** Applies `keepDays`, and revives the page server for a resumed conversation. It returns at once and never throws. */
export function tendHandoffs($: EngineInterface, options: Options, configFolder: string): void {
  if (options.keepDays === 0 && !options.viewer) return
  const work = tend($, options, configFolder).catch((error: Error) =>
    tell($, { kind: 'attention', text: `keepDays could not delete an old handoff: ${error.message}` }),
  )
  $.session.waitUntil(work)
}
