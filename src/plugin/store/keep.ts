// All that the plugin asks of the store.

import type { EngineInterface } from 'claude-code'
import { type Exchange, hasRecap } from '../../handoff/conversation/exchange.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import { readTranscript, type Transcript } from '../../recall/transcript.ts'
import { ignore } from '../../shared/problem.ts'
import { type Snapshot, snapshotOf } from '../../store/difference.ts'
import { createHandoff, idsAt, type RunHandoff, readHandoff, readRun, type Saved } from '../../store/handoffs.ts'
import { removeJson } from '../../store/json.ts'
import { allProjects, filesIn, projectRecords, projectsAt, referenceNamed, referencesIn } from '../../store/listing.ts'
import { fileOf, projectName, sessionsFolder } from '../../store/paths.ts'
import { DAY_MS } from '../../store/prune.ts'
import { type HandoffRecord, readRecord } from '../../store/record.ts'
import {
  type NoteKind,
  noteFile,
  pointerFile,
  readNote,
  readPointer,
  writeNote,
  writePointer,
} from '../../store/sessions.ts'
import { clientReader, storeOf, type Where } from '../client/files.ts'
import { noting, type Published, prune, writeFiles } from './publish.ts'

export { storeOf, type Where } from '../client/files.ts'

export type Recorded = Transcript['exchanges']

const MOST_KEPT = 4

/** The handoffs that this process used last, and those that are stored nowhere else, each with its ledger as it stood. */
const recent = new Map<string, { saved: Saved; ledger: Snapshot; isPublished?: boolean }>()

/** The sessions that this process has tied to a handoff. */
const pointed = new Map<string, string>()
/** Each publishing waits for the one before, since both rewrite records and pages. */
let publishing: Promise<unknown> = Promise.resolve()

function keep(saved: Saved, ledger = snapshotOf(saved.handoff.ledger)): Saved {
  recent.delete(saved.reference)
  recent.set(saved.reference, { saved, ledger })
  for (const [reference, one] of [...recent].slice(0, -MOST_KEPT)) if (one.saved.file) recent.delete(reference)
  return saved
}

/** Stores the data, with one call on the client. Without a transcript nothing is written. */
export async function saveHandoff($: EngineInterface, where: Where, handoff: Omit<Handoff, 'id'>): Promise<Saved> {
  const ledger = snapshotOf(handoff.ledger)
  const before = recent.get(handoff.previous ?? '')
  const base = before?.saved.isOld || before?.saved.isPartial ? undefined : before?.ledger
  if (handoff.source.transcript) return keep(await createHandoff(storeOf($, where), handoff, ledger, base), ledger)
  const id = [...idsAt(handoff.createdAt)].find((one) => !recent.has(`memory/${one}`)) ?? ''
  return keep({ handoff: { ...handoff, id }, reference: `memory/${id}` }, ledger)
}

/** Takes back a handoff that will not be used, and has not been published. */
export async function abandon($: EngineInterface, where: Where, { reference, file }: Saved): Promise<void> {
  const store = storeOf($, where)
  recent.delete(reference)
  if (file) await removeJson(store, fileOf(store, reference, '.data.json')).catch(ignore)
}

export async function loadHandoff($: EngineInterface, where: Where, reference: string): Promise<Saved | undefined> {
  const known = recent.get(reference)
  if (known) return known.saved
  const saved = await readHandoff(storeOf($, where), reference)
  return saved && keep(saved)
}

/** A handoff and those that it continues, oldest first. */
export async function loadRun($: EngineInterface, where: Where, reference: string): Promise<RunHandoff[]> {
  const saved = recent.get(reference)?.saved
  if (!saved || saved.file) return readRun(storeOf($, where), reference)
  return [...(await loadRun($, where, saved.handoff.previous ?? '')), saved]
}

/** The handoff that a conversation came from. */
export async function handoffOfSession($: EngineInterface, where: Where, session: string): Promise<Saved | undefined> {
  const store = storeOf($, where)
  const reference = pointed.get(session) ?? (await readPointer(store, pointerFile(store, session)))?.reference
  return reference ? loadHandoff($, where, reference) : undefined
}

/** The conversations whose last handoff this is. */
export async function sessionsFrom($: EngineInterface, where: Where, reference: string): Promise<string[]> {
  const store = storeOf($, where)
  const names = (await store.files.list(sessionsFolder(store))) ?? []
  const sessions = names.flatMap((name) => /^[\w-]+(?=\.json$)/.exec(name) ?? [])
  const pointers = await Promise.all(sessions.map((session) => readPointer(store, pointerFile(store, session))))
  return sessions.filter((_, at) => pointers[at]?.reference === reference)
}

async function point(
  $: EngineInterface,
  where: Where,
  session: string,
  { reference, file }: Saved,
  link?: string,
): Promise<void> {
  const store = storeOf($, where)
  pointed.set(session, reference)
  if (file)
    await writePointer(store, pointerFile(store, session), { reference, link, resumedAt: Date.now() }).catch(ignore)
}

/** What a transcript holds, if anything: with `row`, on that row's branch. */
export async function recordedIn($: EngineInterface, transcript = '', row?: string): Promise<Recorded | undefined> {
  const { exchanges } = (await readTranscript(clientReader($), transcript, row).catch(ignore)) ?? {}
  return exchanges?.length ? exchanges : undefined
}

/**
 * Writes everything but the data, and ties this conversation to the handoff. `exchanges` are those that it is a handoff
 * of: without them there is no shareable copy. Called again, it stores the measured `tokensAfter`. It never rejects.
 */
export async function publish(
  $: EngineInterface,
  where: Where,
  saved: Saved,
  exchanges?: readonly Exchange[],
): Promise<Published> {
  const session = await $.session.id()
  const own = recent.get(saved.reference)
  const isNews = !own?.isPublished && saved.handoff.mode !== 'saved'
  if (!own) keep(saved)
  Object.assign(recent.get(saved.reference) ?? {}, { saved, isPublished: true })
  if (isNews) pointed.set(session, saved.reference)
  if (!saved.file) return { problems: [] }
  const published = publishing.then(async () => {
    // Nothing else ties a fresh session to its handoff, and the files can be written again.
    if (isNews) await point($, where, session, saved)
    // Only the transcript has what came before a reload, or before a handoff whose record is gone.
    const isWhole = exchanges
      ? !exchanges.some(({ kind }) => kind === 'recap') || (await readRecord(storeOf($, where), saved.handoff.previous))
      : own
    const recorded = isWhole ? undefined : await recordedIn($, saved.handoff.source.transcript)
    const known = [...recent.values()].map((one) => one.saved)
    const files = await writeFiles($, where, saved, known, recorded ? [...recorded, ...(exchanges ?? [])] : exchanges)
    if (isNews) await point($, where, session, saved, files.link)
    return files
  })
  publishing = published
  return published
}

/** Publishes this conversation's handoffs that a quit or a reload left as data alone, since their messages name the files. */
async function publishUnfinished($: EngineInterface, where: Where): Promise<string[]> {
  const store = storeOf($, where)
  const [session, project] = [await $.session.id(), projectName(await $.session.root())]
  const opener = (await readPointer(store, pointerFile(store, session)))?.reference
  const problems: string[] = []
  for (const [reference, names] of await filesIn(store, project)) {
    const isLeft = !recent.has(reference) && !names.some((name) => name.endsWith('.html'))
    const saved = isLeft ? await readHandoff(store, reference) : undefined
    if (!saved || (saved.handoff.source.session !== session && reference !== opener)) continue
    const exchanges = await recordedIn($, saved.handoff.source.transcript)
    if (reference === opener || hasRecap(exchanges ?? [], reference))
      problems.push(...(await publish($, where, saved, exchanges)).problems)
  }
  return problems
}

/** What the store does at a start, off its path. It gives what the user should be told. */
export async function pruneAtStart($: EngineInterface, where: Where): Promise<string[]> {
  const problems = await publishUnfinished($, where).catch((): string[] => [])
  await prune($, where, problems).catch(noting(problems, 'An old handoff could not be deleted'))
  return problems
}

export async function saveNote(
  $: EngineInterface,
  where: Where,
  kind: NoteKind,
  source: Handoff['source'],
  value: unknown,
): Promise<void> {
  if (!source.transcript) return
  await writeNote(storeOf($, where), kind, source.session, projectName(await $.session.root()), value).catch(ignore)
}

export function loadNote<Value>(
  $: EngineInterface,
  where: Where,
  kind: NoteKind,
  session: string,
): Promise<Value | undefined> {
  return readNote(storeOf($, where), kind, session) as Promise<Value | undefined>
}

export function dropNote($: EngineInterface, where: Where, kind: NoteKind, session: string): Promise<void> {
  const store = storeOf($, where)
  return removeJson(store, noteFile(store, kind, session)).catch(ignore)
}

/** This project's newest handoffs, newest first. With `days`, none that is older. */
export async function recentHandoffs(
  $: EngineInterface,
  where: Where,
  most: number,
  days = Infinity,
): Promise<HandoffRecord[]> {
  return projectRecords(storeOf($, where), await $.session.root(), most, Date.now() - days * DAY_MS)
}

/** One of the user's own handoffs: by the start of its id in this project, or by its whole id or its private file in any. */
export async function findHandoff($: EngineInterface, where: Where, name: string): Promise<Saved | undefined> {
  const store = storeOf($, where)
  const named = async (projects: string[]) => referenceNamed(await referencesIn(store, projects), name)
  const isPrivate = /carryover.projects/.test(name)
  const reference =
    (!isPrivate && (await named(await projectsAt(store, await $.session.root())))) ||
    ((isPrivate || /^[\w-]+Z[-\d]*$/.test(name)) && (await named(await allProjects(store))))
  return reference ? loadHandoff($, where, reference) : undefined
}
