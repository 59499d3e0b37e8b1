// All that is done for a handoff, or at a start, while nobody waits. Nothing here rejects: what fails is a line for the user.
import type { EngineInterface } from 'claude-code'
import type { Exchange } from '../../handoff/conversation/exchange.ts'
import { PAGE_FILE } from '../../product/identity.ts'
import { readData, type Saved, storeWhole } from '../../store/handoffs.ts'
import { readJson, replaceFile, writeJson } from '../../store/json.ts'
import { allProjects, recordFor } from '../../store/listing.ts'
import { fileOf, fileUrl, type Store, stateFolder } from '../../store/paths.ts'
import { DAY_MS, deleteDoomed, findDoomed } from '../../store/prune.ts'
import { type HandoffRecord, readRecord, recordOf, writeRecord } from '../../store/record.ts'
import { linkFile, pointerFile, readPointer, writePointer } from '../../store/sessions.ts'
import { writeIntoProject } from '../../store/share.ts'
import { accountOf, shareableOf } from '../../store/shareable.ts'
import { draw } from '../../viewer/draw.ts'
import { isServed, newToken } from '../../viewer/links.ts'
import { homeFolder, readText, storeOf, type Where } from '../client/files.ts'
import { ensureServer } from './server.ts'

export interface Published {
  /** A served page, or a `file:` URL. */
  link?: string
  /** The path of the copy that has none of the user's words. */
  shareable?: string
  /** What the user should be told. */
  problems: string[]
}

const told = new Set<string>()

/** For `catch`: adds a line to the problems, the first time that this thing fails. */
export const noting =
  (problems: string[], what: string) =>
  (error: Error): undefined => {
    if (!told.has(what)) problems.push(`${what}: ${error.message}.`)
    told.add(what)
    return undefined
  }

async function redraw($: EngineInterface, where: Where, references: string[], known: Saved[] = []): Promise<void> {
  await draw(storeOf($, where), await readText($, `${$.plugin.root}/${PAGE_FILE}`), references, { known })
}

/** Writes the shareable copy. Only with the conversation at hand can it be kept from quoting that. */
async function share(
  $: EngineInterface,
  where: Where,
  saved: Saved,
  exchanges: readonly Exchange[],
  problems: string[],
): Promise<Partial<HandoffRecord>> {
  const store = storeOf($, where)
  const { handoff, reference } = saved
  const earlier = (await readRecord(store, handoff.previous))?.withheld
  const before = (await readData(store, handoff.previous ?? ''))?.handoff
  const { text, withheld } = shareableOf(handoff, {
    // The writer also read what the previous message told.
    exchanges: [...(before?.since ?? []), ...exchanges],
    withheld: earlier ?? [],
    sharedBrief: earlier && accountOf(before?.brief)?.text,
    home: await homeFolder($),
  })
  const lost = noting(problems, 'The handoff is saved, but the project has no shareable copy of it')
  const inProject =
    where.options.storage === 'project' ? await writeIntoProject(store, saved, text).catch(lost) : undefined
  const shareable = inProject ?? (handoff.mode === 'saved' ? fileOf(store, reference, '.shareable.md') : undefined)
  if (shareable && !inProject) await replaceFile(store, shareable, text)
  return { withheld, shareable }
}

/** The link to a handoff's page: through the page server where there is one, and then always the same. */
export async function linkTo(
  $: EngineInterface,
  where: Where,
  reference: string,
  problems: string[] = [],
): Promise<string> {
  const store = storeOf($, where)
  const local = noting(problems, 'Links open the local file, since the page server is not running')
  const origin = where.options.viewer && (await ensureServer($, where).catch(local))
  const record = origin && (await recordFor(store, reference))
  if (!record) return fileUrl(fileOf(store, reference, '.html'))
  // A link that was revoked stays so.
  const token = record.token && (await store.files.kindOf(linkFile(store, record.token))) ? record.token : newToken()
  await writePointer(store, linkFile(store, token), { reference })
  await writeRecord(store, { ...record, token })
  return `${origin}/${token}`
}

async function firstRecord(store: Store, saved: Saved): Promise<HandoffRecord> {
  const { reference, handoff } = saved
  const [before, data] = await Promise.all([recordFor(store, handoff.previous ?? ''), readData(store, reference)])
  // The one that it builds on may have been deleted since this process read it.
  if (!data || (data.hasBase && !(before && (await readData(store, before.reference))))) await storeWhole(store, saved)
  if (before) await writeRecord(store, { ...before, next: [...new Set([...before.next, reference])] })
  return { ...recordOf(reference, handoff, before), withheld: before?.withheld }
}

/** Writes a handoff's record and files. `known` are handoffs that need not be read again. */
export async function writeFiles(
  $: EngineInterface,
  where: Where,
  saved: Saved,
  known: Saved[],
  exchanges?: readonly Exchange[],
): Promise<Published> {
  const store = storeOf($, where)
  const { reference, handoff } = saved
  const published: Published = { problems: [] }
  try {
    const stored = await readRecord(store, reference)
    const record = {
      ...(stored ?? (await firstRecord(store, saved))),
      ...(exchanges && (await share($, where, saved, exchanges, published.problems))),
      tokensAfter: handoff.tokensAfter,
    }
    published.shareable = record.shareable
    await writeRecord(store, record)
    await redraw($, where, [reference, ...(handoff.previous && !stored ? [handoff.previous] : [])], [saved, ...known])
    published.link = await linkTo($, where, reference, published.problems)
  } catch (error) {
    noting(published.problems, 'The handoff is made, but its files could not all be written')(error as Error)
  }
  return published
}

/** What the organization, or else the user, has set. A project's own settings must not reach other projects. */
async function cleanupDays($: EngineInterface): Promise<number> {
  const [policy, user] = await Promise.all([$.settings.read({ source: 'policy' }), $.settings.read({ source: 'user' })])
  const days = policy.cleanupPeriodDays ?? user.cleanupPeriodDays
  return typeof days === 'number' && days >= 1 ? days : Infinity
}

/** Applies `keepDays` and `cleanupPeriodDays` at most once a day, and revives the page server for a resumed conversation. */
export async function prune($: EngineInterface, where: Where, problems: string[]): Promise<void> {
  const store = storeOf($, where)
  const [now, path] = [Date.now(), pointerFile(store, await $.session.id())]
  const [pointer, cleanup] = await Promise.all([readPointer(store, path), cleanupDays($)])
  if (pointer) await writePointer(store, path, { ...pointer, resumedAt: now })
  if (where.options.viewer && isServed(pointer?.link ?? ''))
    await ensureServer($, where, true).catch(noting(problems, 'The page server is not running'))

  const keepDays = where.options.keepDays || Infinity
  const days = Math.min(keepDays, cleanup)
  if (days === Infinity) return
  const stamp = `${stateFolder(where.configFolder)}/pruned.json`
  const { at = 0 } = (await readJson<{ at: number }>(store, stamp)) ?? {}
  if (Math.abs(now - at) < DAY_MS) return
  await writeJson(store, stamp, { format: 1, at: now })
  const doomed = await findDoomed(store, {
    projects: await allProjects(store),
    roots: [await $.session.root()],
    beforeMs: now - days * DAY_MS,
    sharedBeforeMs: now - keepDays * DAY_MS,
    sparesResumed: true,
  })
  await deleteDoomed(store, doomed, (references) => redraw($, where, references))
}
