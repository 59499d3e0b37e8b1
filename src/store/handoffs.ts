// A handoff's data, stored as `ID.data.json`. Its ledger is kept as the difference from that of the handoff before.
import type { Handoff } from '../handoff/handoff.ts'
import { emptyLedger, type Ledger } from '../handoff/ledger/ledger.ts'
import { applyDifference, type Difference, differenceOf, type Snapshot, snapshotOf } from './difference.ts'
import { oldMarkdownOf, readFormatOne } from './format-one.ts'
import { createJson, fits, readJson, writeJson } from './json.ts'
import { fileOf, idOf, projectName, projectOf, REFERENCE, type Store } from './paths.ts'
import { readRecord } from './record.ts'

export interface Saved {
  handoff: Handoff
  /** `PROJECT/ID`, by which a message and a later handoff name it. */
  reference: string
  /** The private Markdown. A handoff that is kept in memory alone has none. */
  file?: string
  /** A file that its ledger builds on was damaged or removed by hand, so the ledger lacks what that one added. */
  isPartial?: boolean
  /** It is of format 1, so no ledger can build on its own. */
  isOld?: boolean
}

/** A handoff of a run, without the ledger. */
export interface RunHandoff {
  reference: string
  handoff: Omit<Handoff, 'ledger'>
}

interface Data {
  format: 2
  handoff: Omit<Handoff, 'ledger'>
  /** Whether the ledger builds on that of `previous`, which then lies in the same folder. */
  hasBase: boolean
  ledger: Difference
}

const MOST_IN_A_SECOND = 200
const SHAPE = {
  createdAt: '',
  source: { session: '' },
  brief: { text: '', writer: '' },
  since: [{ kind: '', text: '' }],
  setting: { root: '' },
  numbers: { now: 0, threshold: 0 },
  tokensBefore: { tokens: 0 },
  tokensAfter: { tokens: 0 },
  growth: [0],
}

const dataOf = ({ ledger: _, ...handoff }: Handoff, now: Snapshot, base?: Snapshot): Data => ({
  format: 2,
  handoff,
  hasBase: base !== undefined,
  ledger: differenceOf(base, now) as Difference,
})

/** The ids that a handoff of this time can have, in order. */
export function* idsAt(createdAt: string): Generator<string> {
  const stamp = `handoff-${createdAt.replace(/[-:]|\.\d+/g, '')}`
  for (let count = 1; count <= MOST_IN_A_SECOND; count++) yield count === 1 ? stamp : `${stamp}-${count}`
}

/** Stores a handoff in one write, which also claims its id. `now` is its ledger, and `base` that of `previous`. */
export async function createHandoff(
  store: Store,
  unnamed: Omit<Handoff, 'id'>,
  now: Snapshot,
  base?: Snapshot,
): Promise<Saved> {
  const project = projectName(unnamed.setting.root)
  const data = dataOf({ ...unnamed, id: '' }, now, projectOf(unnamed.previous ?? '') === project ? base : undefined)
  for (const id of idsAt(unnamed.createdAt)) {
    const reference = `${project}/${id}`
    if (await createJson(store, fileOf(store, reference, '.data.json'), { ...data, handoff: { ...data.handoff, id } }))
      return { handoff: { ...unnamed, id }, reference, file: fileOf(store, reference, '.md') }
  }
  throw new Error('every name for this second is taken')
}

/** Stores a handoff anew with all of its ledger, so that it needs no other. */
export const storeWhole = (store: Store, { handoff, reference }: Saved): Promise<void> =>
  writeJson(store, fileOf(store, reference, '.data.json'), dataOf(handoff, snapshotOf(handoff.ledger)))

export async function readData(store: Store, reference: string): Promise<Data | undefined> {
  const data = REFERENCE.test(reference)
    ? await readJson<Data>(store, fileOf(store, reference, '.data.json'))
    : undefined
  if (data?.format !== 2 || !fits(data.handoff, SHAPE)) return undefined
  const { handoff } = data as Data
  return { ...(data as Data), handoff: { ...handoff, id: idOf(reference) } }
}

/** With every list that a ledger has today, whichever version stored it. */
function ledgerOf(stored: unknown): Ledger {
  const lacking = Object.entries(emptyLedger()).filter(([name, empty]) => !fits(Object(stored)[name], empty))
  return { ...Object(stored), ...Object.fromEntries(lacking) }
}

/** Those that a handoff's ledger builds on, newest first, and whether none is missing. */
async function chainOf(store: Store, reference: string): Promise<{ chain: Data[]; isPartial: boolean }> {
  const chain = new Map<string, Data>()
  for (let at = reference; ; ) {
    const data = chain.has(at) ? undefined : await readData(store, at)
    if (data) chain.set(at, data)
    if (!data?.hasBase) return { chain: [...chain.values()], isPartial: !data }
    at = String(data.handoff.previous)
  }
}

/** A handoff with the whole ledger of its run. */
export async function readHandoff(store: Store, reference: string): Promise<Saved | undefined> {
  const [{ chain, isPartial }, record] = await Promise.all([chainOf(store, reference), readRecord(store, reference)])
  const [own] = chain
  try {
    if (!own) {
      const old = record?.oldFolder && (await readFormatOne(store, record))
      if (!old) return undefined
      const file = (await oldMarkdownOf(store, record)) ?? fileOf(store, reference, '.md')
      return { handoff: { ...old, ledger: ledgerOf(old.ledger) }, reference, file, isOld: true }
    }
    const ledger = ledgerOf(
      chain.reduceRight((before: unknown, data) => applyDifference(before, data.ledger), undefined),
    )
    const handoff = { ...own.handoff, ledger, tokensAfter: record?.tokensAfter ?? own.handoff.tokensAfter }
    return { handoff, reference, file: fileOf(store, reference, '.md'), ...(isPartial && { isPartial }) }
  } catch {
    return undefined
  }
}

/** The ledger with only what a handoff added to its growing lists, if the one before it has the rest. */
export async function gainedBy(store: Store, { handoff, reference }: Saved): Promise<Ledger | undefined> {
  const data = await readData(store, reference)
  const { todos, tasks, background, jobs, pins, plan, goal, branch, copies } = handoff.ledger
  const gained = data?.hasBase && ledgerOf(applyDifference(undefined, data.ledger))
  return gained ? { ...gained, todos, tasks, background, jobs, pins, plan, goal, branch, copies } : undefined
}

/** A handoff and those that it continues, as far as they are kept, oldest first. */
export async function readRun(store: Store, reference: string): Promise<RunHandoff[]> {
  const run = new Map<string, RunHandoff>()
  for (let at: string | undefined = reference; at && !run.has(at); ) {
    const handoff: RunHandoff['handoff'] | undefined =
      (await readData(store, at))?.handoff ?? (await readHandoff(store, at))?.handoff
    if (handoff) run.set(at, { reference: at, handoff })
    at = handoff?.previous
  }
  return [...run.values()].reverse()
}
