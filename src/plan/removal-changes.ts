import { parseSettings } from '../policy/parse.ts'
import { KNOWN_MARKETPLACES, SHARED_FOLDERS } from '../policy/places.ts'
import type { Settings } from '../policy/settings.ts'
import { isSameValue } from '../policy/settings.ts'
import { decode } from '../shared/text.ts'
import { sha256 } from './bytes.ts'
import type { Change, Content, Plan } from './plan.ts'
import { backupOf, type EditRecord, readReceipt } from './receipt.ts'
import type { SettingsFile, Tree } from './tree.ts'
import { hasForeignSource, isOurFolder, withoutEntries, withoutPins } from './without-entries.ts'

/** The backup, if the file is as setup left it and the backup says nothing but what removing our entries would. */
async function exactOriginal(tree: Tree, file: SettingsFile, wanted: Settings, record?: EditRecord): Promise<Content> {
  if (!record?.original || !file.content || record.written !== (await sha256(file.content))) return null
  const backup = await tree.peek(backupOf(tree, file.path, record.original))
  const parsed = backup && parseSettings(decode(backup))
  if (!parsed || !('settings' in parsed)) return null
  // Setup takes a null for an absent key.
  const isMeant = ([key, value]: [string, unknown]): boolean => value !== null || key in wanted
  return isSameValue(Object.fromEntries(Object.entries(parsed.settings).filter(isMeant)), wanted) ? backup : null
}

async function settingsChanges(tree: Tree, path: string, record?: EditRecord): Promise<Change[]> {
  const content = await tree.peek(path)
  // A broken or unreadable file stands in the way only if it may be one of ours.
  if (content ? !decode(content).includes(tree.plugin.name) : !record) return []
  const file = await tree.settingsFile(path)
  if (hasForeignSource(tree.plugin, file.settings, tree.scope)) return []
  const unpinned = withoutPins(tree.plugin, file.settings, record?.pinned)
  const wanted = withoutEntries(tree.plugin, unpinned, record?.found ?? {}, path === tree.layout.dropIn)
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
  for (const path of [tree.pluginFolder, tree.layout.backups]) {
    if (await tree.stat(path)) changes.push({ kind: 'clear', path })
  }
  const isManaged = tree.scope === 'managed'
  const hasReceipt = (await tree.stat(tree.layout.receipt)) !== undefined
  // The user's carryover folder holds their handoffs too, so it is no sign of an install.
  if (changes.length === 0 && !hasReceipt && !(isManaged && (await tree.stat(tree.plugin.slug)))) return []
  // A rollout does not note which folders the machine had, so they stay, even when empty.
  const mayPrune = isManaged && !(await tree.stat(tree.layout.installedBy))
  const ours = mayPrune ? SHARED_FOLDERS.filter((path) => !receipt?.foundFolders.includes(path)) : []
  const prune = (path: string): Change => ({ kind: 'prune', path })
  changes.push(...ours.filter((path) => path !== '.').map(prune))
  if (hasReceipt) changes.push({ kind: 'file', role: 'receipt', path: tree.layout.receipt, after: null })
  changes.push(prune(tree.plugin.slug), ...ours.filter((path) => path === '.').map(prune))
  return changes
}

/**
 * Drops the client's record that the marketplace came from one of our folders. When a policy names another source
 * than that record, the client sets the user's options aside; without a record it notes the new source and keeps them.
 */
export async function forgetSource(config: Tree, scopes: Plan['scope'][]): Promise<Change[]> {
  const file = await config.settingsFile(KNOWN_MARKETPLACES).catch(() => undefined)
  if (!file || !scopes.some((scope) => isOurFolder(config.plugin, file.settings[config.plugin.marketplace], scope)))
    return []
  const { [config.plugin.marketplace]: _ours, ...others } = file.settings
  return [{ kind: 'file', role: 'cache', path: file.path, before: file.content, after: config.edited(file, others) }]
}
