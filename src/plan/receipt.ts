// A receipt names no path that is ever acted on: it can only say what stood at our own places in a settings file.

import { canUsersWrite } from '../../platforms/platform.ts'
import { asArray, asObject, type Settings } from '../policy/settings.ts'
import { isSlug } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { Tree } from './tree.ts'
import type { PinRecord } from './without-entries.ts'

export const RECEIPT_SCHEMA = 1

export interface EditRecord {
  /** What stood at our places before setup; see `atOurPlaces`. */
  found: Settings
  /** Whether setup made the file. */
  isCreated: boolean
  pinned?: PinRecord
  /** SHA-256 of the file before setup's last edit, which names its backup. */
  original?: string
  /** SHA-256 of the file as setup left it. */
  written: string
}

export interface Receipt {
  schema: typeof RECEIPT_SCHEMA
  /** By path relative to the tree. */
  files: Record<string, EditRecord>
  /** Folders that were there before setup, and so stay even when empty. */
  foundFolders: string[]
}

export function backupOf(tree: Tree, path: string, digest: string): string {
  return `${tree.layout.backups}/${path.slice(path.lastIndexOf('/') + 1)}.${digest.slice(0, 12)}.bak`
}

function recordOf(value: unknown): EditRecord {
  const { found, isCreated, pinned, original, written } = asObject(value)
  const pins = asObject(pinned)
  const hasBackup = typeof original === 'string' && /^[\da-f]{64}$/.test(original)
  return {
    found: asObject(found),
    isCreated: isCreated === true,
    ...(pinned !== undefined && {
      pinned: { values: asObject(pins.values), found: asObject(pins.found), depth: Number(pins.depth) },
    }),
    ...(hasBackup && { original }),
    written: `${written}`,
  }
}

/** Root writes what a receipt found back into the policy, so a user must have had no way to forge it. */
async function isForgeable(tree: Tree): Promise<boolean> {
  const stats = await Promise.all([tree.plugin.slug, tree.layout.receipt].map((path) => tree.stat(path)))
  return tree.scope === 'managed' && stats.some((stat) => stat && canUsersWrite(stat))
}

/** Undefined when it is missing, damaged or not to be trusted: everything works without one. */
export async function readReceipt(tree: Tree): Promise<Receipt | undefined> {
  if (await isForgeable(tree)) return undefined
  const { schema, files, foundFolders } = (await tree.peekSettings(tree.layout.receipt)) ?? {}
  if (typeof schema !== 'number') return undefined
  if (schema > RECEIPT_SCHEMA) {
    throw new ProblemError(
      `${tree.pathOf(tree.layout.receipt)} was written by a newer Carryover.`,
      'Run that version, or a later one.',
    )
  }
  return {
    schema: RECEIPT_SCHEMA,
    files: Object.fromEntries(Object.entries(asObject(files)).map(([path, record]) => [path, recordOf(record)])),
    foundFolders: asArray(foundFolders).map(String),
  }
}

/** The receipts of the other plugins that setup has put in this tree. */
export async function otherReceipts(tree: Tree): Promise<Receipt[]> {
  const slugs = (await tree.list('.')).filter((name) => isSlug(name) && name !== tree.plugin.slug)
  const read = (slug: string) => readReceipt(new Tree(tree.host, tree.scope, { ...tree.plugin, slug })).catch(() => {})
  return (await Promise.all(slugs.map(read))).flatMap((receipt) => receipt ?? [])
}
