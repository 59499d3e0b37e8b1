import { canUsersRead, canUsersWrite } from '../../platforms/platform.ts'
import { directorySource, SHARED_FOLDERS } from '../policy/places.ts'
import type { Settings } from '../policy/settings.ts'
import { isSameValue, jsonText } from '../policy/settings.ts'
import type { Plugin } from '../product/plugin.ts'
import { sha256, utf8 } from './bytes.ts'
import { withEntries } from './entries.ts'
import { pluginWrites } from './fleet.ts'
import { type Change, type FileChange, isSameContent } from './plan.ts'
import { backupOf, type EditRecord, RECEIPT_SCHEMA, type Receipt, readReceipt } from './receipt.ts'
import type { SettingsFile, Tree } from './tree.ts'
import { atOurPlaces, isOurFolder, marketplaceIn, mentionsUs } from './without-entries.ts'

async function isExposed(tree: Tree, writes: FileChange[]): Promise<boolean> {
  const paths = new Set(writes.flatMap(({ path }) => [path, path.slice(0, path.lastIndexOf('/'))]))
  const stats = await Promise.all([tree.pluginFolder, ...paths].map((path) => tree.stat(path)))
  return stats.some((stat) => stat && (canUsersWrite(stat) || canUsersRead(stat) === false))
}

/** All of the plugin or none of it, since a managed folder that cannot be trusted is emptied first. */
async function pluginChanges(tree: Tree, plugin: Plugin): Promise<Change[]> {
  const read = async (write: FileChange): Promise<FileChange> => ({ ...write, before: await tree.peek(write.path) })
  const writes = await Promise.all(pluginWrites(tree.scope, plugin).map(read))
  const differing = writes.filter(({ before = null, after }) => !isSameContent(before, after))
  if (tree.scope === 'user') return differing
  if (differing.length === 0 && !(await isExposed(tree, writes))) return []
  return [{ kind: 'reclaim', path: tree.pluginFolder }, ...writes]
}

async function newReceipt(tree: Tree): Promise<Receipt> {
  // Where the plugin is there already, an install whose receipt is gone may have made the folders around it.
  const isFirst = tree.scope === 'managed' && !(await tree.stat(tree.pluginFolder))
  const folders = isFirst ? SHARED_FOLDERS : []
  const stats = await Promise.all(folders.map((path) => tree.stat(path)))
  return { schema: RECEIPT_SCHEMA, files: {}, foundFolders: folders.filter((_, index) => stats[index]) }
}

/** What uninstall should go back to. Entries of an earlier install of ours are never taken for someone else's. */
function startingPoint(tree: Tree, file: SettingsFile, earlier?: EditRecord): Pick<EditRecord, 'found' | 'isCreated'> {
  if (earlier && mentionsUs(tree.plugin, file.settings)) return { found: earlier.found, isCreated: earlier.isCreated }
  const found: Settings = isOurFolder(tree.plugin, marketplaceIn(tree.plugin, file.settings), tree.scope)
    ? {}
    : atOurPlaces(tree.plugin, file.settings)
  return { found, isCreated: file.content === null }
}

/** The backup and the receipt come first, so that the edit can be undone wherever a run stops. */
async function settingsChanges(tree: Tree, path: string): Promise<Change[]> {
  const file = await tree.settingsFile(path)
  const source = directorySource(tree.pathOf(tree.pluginFolder))
  const wanted = withEntries(file.settings, { plugin: tree.plugin, source, scope: tree.scope }, tree.pathOf(path))
  if (isSameValue(wanted, file.settings)) return []

  const { content: before } = file
  const after = tree.edited(file, wanted)
  const original = before ? await sha256(before) : undefined
  const receipt = (await readReceipt(tree)) ?? (await newReceipt(tree))
  const record = { ...startingPoint(tree, file, receipt.files[path]), original, written: await sha256(after) }
  const updated: Receipt = { ...receipt, files: { ...receipt.files, [path]: record } }
  // Both quote the policy, so they are no more readable than it is.
  const like = before && tree.scope === 'managed' ? path : undefined
  const backups: Change[] = original
    ? [{ kind: 'file', role: 'backup', path: backupOf(tree, path, original), after: before, like }]
    : []
  return [
    ...backups,
    { kind: 'file', role: 'receipt', path: tree.layout.receipt, after: utf8(jsonText(updated)), like },
    { kind: 'file', role: 'settings', path, before, after },
  ]
}

/** What is still to do for the plugin to be in the tree and its entries in the file at `path`. */
export async function installChanges(tree: Tree, path: string, plugin: Plugin): Promise<Change[]> {
  const settings = await settingsChanges(tree, path)
  // The receipt notes which folders were there before us, so it precedes the plugin's; the settings come last.
  return [...settings.slice(0, -1), ...(await pluginChanges(tree, plugin)), ...settings.slice(-1)]
}
