import type { EngineInterface } from 'claude-code'
import { nextTaskIn, type SpecChange } from '../../handoff/ledger/spec-change.ts'
import { absolute } from '../../handoff/paths.ts'
import { alertOnce, causeOf } from '../log.ts'
import { readText } from '../read-text.ts'
import type { State } from '../state.ts'
import { placeUnder } from '../store/folder.ts'

const MOST_BYTES = 1024 * 1024

/** The latest of the change folders that lies in the project and has an open task. */
export async function openChange(
  $: EngineInterface,
  state: State,
  root: string,
  folders: string[],
): Promise<SpecChange | undefined> {
  for (const given of folders.toReversed()) {
    const folder = await placeUnder($, root, absolute(given, root))
    const entries = folder ? await $.fs.list(`${root}/${folder}`).catch(() => []) : []
    const name = entries.find((entry) => entry.name.toLowerCase() === 'tasks.md')?.name
    if (!folder || !name) continue
    const path = `${root}/${folder}/${name}`
    const tasks = await readText($, path, MOST_BYTES).catch((error) =>
      alertOnce($, state, `Ignoring ${path}: ${causeOf(error)}.`),
    )
    const nextTask = nextTaskIn(tasks ?? '')
    if (nextTask) return { folder, nextTask }
  }
  return undefined
}
