// What is kept for a conversation: the handoff that it came from, its draft, and a message that waits for it.
import { readJson, writeJson } from './json.ts'
import { fileOf, linksFolder, REFERENCE, type Store, sessionsFolder } from './paths.ts'

/** Stored under a session's id, or under a served link's token. */
interface PointerFile {
  format: 1
  /** The path of the handoff's record. Only its last two parts count, so a config folder can move. */
  record: string
  /** Where to read the handoff: a served page, or a `file:` URL. */
  link?: string
  /** When the conversation was last started again. */
  resumedAt?: number
}

export interface Pointer extends Pick<PointerFile, 'link' | 'resumedAt'> {
  reference: string
}

export type NoteKind = 'draft' | 'pending'

export interface Note {
  format: 1
  savedAt: number
  /** The name of its project's private folder. */
  project: string
  value: unknown
}

const safe = (name: string): string => name.replace(/[^\w-]/g, '_')

export const pointerFile = (store: Store, session: string): string => `${sessionsFolder(store)}/${safe(session)}.json`
export const linkFile = (store: Store, token: string): string => `${linksFolder(store)}/${safe(token)}.json`
export const noteFile = (store: Store, kind: NoteKind, session: string): string =>
  `${sessionsFolder(store)}/${safe(session)}.${kind}.json`

export async function readPointer(store: Store, path: string): Promise<Pointer | undefined> {
  const { format, record, link, resumedAt } = (await readJson<PointerFile>(store, path)) ?? {}
  const reference = typeof record === 'string' ? record.split('/').slice(-2).join('/').slice(0, -'.json'.length) : ''
  const isWhole = format === 1 && REFERENCE.test(reference) && typeof (link ?? '') === 'string'
  return isWhole ? { reference, link, resumedAt } : undefined
}

export const writePointer = (store: Store, path: string, { reference, ...rest }: Pointer): Promise<void> =>
  writeJson(store, path, { format: 1, record: fileOf(store, reference, '.json'), ...rest } satisfies PointerFile)

export const writeNote = (
  store: Store,
  kind: NoteKind,
  session: string,
  project: string,
  value: unknown,
): Promise<void> =>
  writeJson(store, noteFile(store, kind, session), { format: 1, savedAt: Date.now(), project, value } satisfies Note)

export async function readNote(store: Store, kind: NoteKind, session: string): Promise<unknown> {
  const note = await readJson<Note>(store, noteFile(store, kind, session))
  return note?.format === 1 ? note.value : undefined
}
