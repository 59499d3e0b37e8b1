import type { EngineInterface } from 'claude-code'
import { nextTaskIn, type SpecChange } from '../../handoff/ledger/spec-change.ts'
import { absolute, relativeTo, slashed } from '../../handoff/paths.ts'
import { entriesOf, lookAt, readText } from '../client/files.ts'
import type { State } from '../state.ts'
import { alertOnce, causeOf } from '../ui/log.ts'

/** Where a path really lies, given from the root with forward slashes; undefined when a link leads it outside. */
async function placeUnder($: EngineInterface, root: string, path: string): Promise<string | undefined> {
  const [top, place] = await Promise.all(
    [root, path].map(async (one) => (await lookAt($, one, { resolve: true }))?.realPath),
  )
  return top && place && relativeTo(top, place) !== place ? slashed(relativeTo(top, place)) : undefined
}

/** The latest of the change folders that lies in the project and has an open task. */
export async function openChange(
  $: EngineInterface,
  state: State,
  root: string,
  folders: string[],
): Promise<SpecChange | undefined> {
  for (const given of folders.toReversed()) {
    const folder = await placeUnder($, root, absolute(given, root))
    const entries = folder ? await entriesOf($, `${root}/${folder}`) : []
    const name = entries.find((entry) => entry.name.toLowerCase() === 'tasks.md')?.name
    if (!folder || !name) continue
    const path = `${root}/${folder}/${name}`
    const tasks = await readText($, path).catch((error) => alertOnce($, state, `Ignoring ${path}: ${causeOf(error)}.`))
    const nextTask = nextTaskIn(tasks ?? '')
    if (nextTask) return { folder, nextTask }
  }
  return undefined
}
