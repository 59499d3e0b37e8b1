import type { Handoff } from '../handoff/handoff.ts'
import { fits, readJson, writeJson } from './json.ts'
import { fileOf, idOf, projectOf, REFERENCE, type Store } from './paths.ts'

/** What lists and links need of a handoff, stored as `ID.json`. Its size does not grow with the run. */
export interface HandoffRecord
  extends Pick<Handoff, 'id' | 'createdAt' | 'previous' | 'mode' | 'tokensBefore' | 'tokensAfter' | 'growth'> {
  format: 2
  reference: string
  /** The reference of the run's first handoff, and how many lie between that and this one, both counted. */
  run: string
  position: number
  /** The references of those that continue it. */
  next: string[]
  /** Format 1 did not record it under `storage: private`. */
  root?: string
  branch?: string
  writer: Handoff['brief']['writer']
  /** One line of plain text. */
  goal: string
  threshold: number
  /** Where its shareable copy was written. */
  shareable?: string
  /** Of its served link. */
  token?: string
  /** What the brief or a task quoted and the shareable copy left out. The next brief may quote it again. */
  withheld?: string[]
  /** For a handoff of format 1: the folder that holds its Markdown. */
  oldFolder?: string
}

interface FormatOne {
  earlier: string[]
  folder: string
}

const SIZE = { tokens: 0 }
const SHAPE = {
  run: '',
  position: 0,
  next: [''],
  createdAt: '',
  goal: '',
  writer: '',
  threshold: 0,
  tokensBefore: SIZE,
  tokensAfter: SIZE,
  growth: [0],
}
const GOAL_LENGTH = 160

/** A line of Markdown as plain text. A long one is cut after a word, or in a script without spaces after a character. */
export function titleOf(text: string): string {
  const flat = text.slice(0, GOAL_LENGTH * 8).replace(/`+|\*\*(?=\S)([^*]+)\*\*|\[([^[\]]+)\]\([^()]*\)/g, '$1$2')
  const characters = [...flat.replace(/\s+/g, ' ').trim()]
  // Chinese, Japanese and Korean characters are twice as wide.
  const most = /[\u3040-\ud7a3]{4}/.test(flat) ? GOAL_LENGTH / 2 : GOAL_LENGTH
  const start = characters.slice(0, most).join('')
  return characters.length > most ? `${start.replace(/[ 、。]\S{0,20}$/, '')}…` : start
}

/** The first line under the brief's first heading. */
const goalOf = (brief: string): string | undefined => /\n(?![#\s]|```)(?:[-*] )?(.+)/.exec(brief)?.[1]

export function recordOf(
  reference: string,
  { id, createdAt, previous, mode, tokensBefore, tokensAfter, growth, brief, ledger, setting, numbers }: Handoff,
  before?: HandoffRecord,
): HandoffRecord {
  return {
    format: 2,
    ...{ reference, id, createdAt, previous, mode, tokensBefore, tokensAfter, growth },
    run: before?.run ?? reference,
    position: (before?.position ?? 0) + 1,
    next: [],
    root: setting.root,
    branch: ledger.branch,
    writer: brief.writer,
    goal: titleOf((brief.writer !== 'built-in' && goalOf(brief.text)) || (ledger.firstPrompt ?? '')),
    threshold: numbers.threshold,
  }
}

function migrated(reference: string, { earlier, folder, ...rest }: FormatOne): Partial<HandoffRecord> {
  const references = earlier.map((id) => `${projectOf(reference)}/${id}`)
  return {
    ...rest,
    format: 2,
    previous: references.at(-1),
    run: references[0] ?? reference,
    position: earlier.length + 1,
    next: [],
    root: /^(.*)\/\.carryover\/handoff$/s.exec(folder)?.[1],
    oldFolder: folder,
  }
}

/** A record that is damaged, or of a format that this version does not know, counts as missing. */
export async function readRecord(store: Store, reference: string | undefined): Promise<HandoffRecord | undefined> {
  if (!reference || !REFERENCE.test(reference)) return undefined
  const stored = await readJson<{ format: number }>(store, fileOf(store, reference, '.json'))
  const isOld = stored?.format === 1 && fits(stored, { earlier: [''], folder: '' })
  const found = isOld ? migrated(reference, stored as FormatOne) : stored
  const record = Object.assign(found ?? {}, { reference, id: idOf(reference) }) as HandoffRecord
  const {
    previous = reference,
    root = '',
    branch = '',
    token = '',
    oldFolder = '',
    shareable = '',
    withheld = [],
  } = record
  const isWhole =
    record.format === 2 &&
    fits(record, SHAPE) &&
    fits([[previous, root, branch, token, oldFolder, shareable], withheld], [['']])
  return isWhole ? record : undefined
}

export const writeRecord = (store: Store, record: HandoffRecord): Promise<void> =>
  writeJson(store, fileOf(store, record.reference, '.json'), record)
