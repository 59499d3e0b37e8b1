import type { Handoff } from '../../handoff/handoff.ts'
import { latestOfEach } from '../../handoff/ledger/ledger.ts'
import { distinct, headingOfExcerpt } from '../../recall/answer.ts'
import { gatherRun, type Run } from '../../recall/run.ts'
import { type Excerpt, search } from '../../recall/search.ts'
import { oneLine, printable } from '../../shared/text.ts'
import { readHandoff, readRun } from '../../store/handoffs.ts'
import { referencesIn } from '../../store/listing.ts'
import { EXIT, type ExitCode, UsageError } from '../command.ts'
import { type Project, projectsOf, thisProject } from './project.ts'

/** A project has many runs, and the command has no hook's time limit. */
const MOST_BYTES = 2 ** 30

/** All of the project's runs as one. */
async function runsOf(project: Project): Promise<Run> {
  const { store } = project
  const ends: Handoff[] = []
  const handoffs = new Map<string, Run['handoffs'][number]>()
  for (const reference of await referencesIn(store, await projectsOf(project))) {
    if (handoffs.has(reference)) continue
    const end = await readHandoff(store, reference)
    if (end) ends.unshift(end.handoff)
    for (const link of await readRun(store, reference)) handoffs.set(link.reference, link.handoff)
  }
  return {
    transcripts: latestOfEach(ends.flatMap(({ ledger }) => ledger.transcripts)),
    handoffs: [...handoffs.values()],
    ends,
  }
}

function jsonOf({ item, offset, length, text, repeats }: Excerpt): object {
  const { ref, who, about = null, at } = item
  return { ref, who, about, at: at || null, text, offset, length, repeats }
}

const textOf = (excerpt: Excerpt): string =>
  `${oneLine(headingOfExcerpt(excerpt))}\n${printable(excerpt.text)
    .trimEnd()
    .replace(/^(?=.)/gm, '    ')}`

export async function run(words: string[], flags: { json?: boolean }): Promise<ExitCode> {
  const query = words.join(' ').trim()
  if (!query) throw new UsageError('The query is empty. Give words to search for, or a ref.')
  const { store, root } = await thisProject()
  const runs = await runsOf({ store, root })
  const gather = (ref?: string) => gatherRun(runs, store.files, ref ? { ref } : { query }, MOST_BYTES)
  // A commit's hash can look like a ref.
  const opened = /^[0-9a-f]{8}$/.test(query) ? await gather(query) : undefined
  const { items, gaps } = opened?.items.length ? opened : await gather()
  const excerpts = opened?.items.length
    ? distinct(items).map((item) => ({ item, offset: 0, length: item.text.length, text: item.text, repeats: 0 }))
    : search(items, query)

  const unread = runs.handoffs.length > 0 ? gaps : []
  if (flags.json) {
    console.log(JSON.stringify({ schema: 1, root, query, excerpts: excerpts.map(jsonOf), unread }, null, 2))
    return EXIT.done
  }
  for (const gap of unread) console.error(oneLine(gap))
  const none = runs.handoffs.length > 0 ? 'Nothing matches.' : `There are no handoffs in ${oneLine(root)} yet.`
  console.log(excerpts.map(textOf).join('\n\n') || none)
  return EXIT.done
}
