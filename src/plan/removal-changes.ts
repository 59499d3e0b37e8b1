import { parseSettings } from '../policy/parse.ts'
import type { Settings } from '../policy/settings.ts'
import { NAME } from '../product/identity.ts'
import { decode } from '../shared/decode.ts'
import { isSameValue } from './json.ts'
import { BACKUP_FOLDER, DROP_IN, KEEP_MARKS, PLUGIN_FOLDER, RECEIPT, SHARED_FOLDERS } from './layout.ts'
import type { Change, Content } from './plan.ts'
import { backupOf, type EditRecord, readReceipt } from './receipt.ts'
import { sha256 } from './sha256.ts'
import type { SettingsFile, Tree } from './tree.ts'
import { hasForeignSource, withoutEntries } from './without-entries.ts'

/** The backup, if the file is as setup left it and the backup says nothing but what removing our entries would. */
async function exactOriginal(tree: Tree, file: SettingsFile, wanted: Settings, record?: EditRecord): Promise<Content> {
  if (!record?.original || !file.content || record.written !== (await sha256(file.content))) return null
  const backup = await tree.peek(backupOf(file.path, record.original))
  const parsed = backup && parseSettings(decode(backup))
  if (!parsed || !('settings' in parsed)) return null
  // Setup takes a null for an absent key.
  const isMeant = ([key, value]: [string, unknown]): boolean => value !== null || key in wanted
  return isSameValue(Object.fromEntries(Object.entries(parsed.settings).filter(isMeant)), wanted) ? backup : null
}

async function settingsChanges(tree: Tree, path: string, record?: EditRecord): Promise<Change[]> {
  const content = await tree.peek(path)
  // A broken or unreadable file stands in the way only if it may be one of ours.
  if (content ? !decode(content).includes(NAME) : !record) return []
  const file = await tree.settingsFile(path)
  if (hasForeignSource(file.settings, tree.scope)) return []
  const wanted = withoutEntries(file.settings, record?.found ?? {}, path === DROP_IN)
  if (isSameValue(wanted, file.settings)) return []

  const isOurFile = record ? record.isCreated : tree.scope === 'managed'
  const isGone = isOurFile && Object.keys(wanted).length === 0
  const after = isGone ? null : ((await exactOriginal(tree, file, wanted, record)) ?? tree.edited(file, wanted))
  return [{ kind: 'file', role: 'settings', path, before: file.content, after }]
}

/** Takes our entries out of the files at `paths`, then our own files out of the tree, the receipt last. */
export async function removalChanges(tree: Tree, paths: string[]): Promise<Change[]> {
  const receipt = await readReceipt(tree)
  const changes = (await Promise.all(paths.map((path) => settingsChanges(tree, path, receipt?.files[path])))).flat()
  for (const path of [PLUGIN_FOLDER[tree.scope], BACKUP_FOLDER]) {
    if (await tree.stat(path)) changes.push({ kind: 'clear', path })
  }
  const isManaged = tree.scope === 'managed'
  const hasReceipt = (await tree.stat(RECEIPT)) !== undefined
  // The user's carryover folder holds their handoffs too, so it is no sign of an install.
  if (changes.length === 0 && !hasReceipt && !(isManaged && (await tree.stat(NAME)))) return []
  const ours = isManaged ? SHARED_FOLDERS.filter((path) => !receipt?.foundFolders.includes(path)) : []
  const prune = (path: string): Change => ({ kind: 'prune', path })
  changes.push(...ours.filter((path) => path !== '.').map(prune))
  if (hasReceipt) changes.push({ kind: 'file', role: 'receipt', path: RECEIPT, after: null })
  changes.push(prune(NAME), ...ours.filter((path) => path === '.').map(prune))
  for (const path of isManaged ? KEEP_MARKS : []) {
    if (await tree.stat(path)) changes.push({ kind: 'file', role: 'receipt', path, after: null })
  }
  return changes
}
