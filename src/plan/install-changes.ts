import { canUsersRead, canUsersWrite } from '../../platforms/platform.ts'
import { directorySource, SHARED_FOLDERS } from '../policy/places.ts'
import { asObject, isSameValue, jsonText, type Settings } from '../policy/settings.ts'
import type { Pins, Plugin } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { isSameContent, sha256, utf8 } from './bytes.ts'
import { withEntries } from './entries.ts'
import { pluginWrites } from './fleet.ts'
import { pathToDeclare } from './other-homes.ts'
import type { Change, FileChange } from './plan.ts'
import { MANIFEST, straysIn } from './plugin-files.ts'
import { backupOf, type EditRecord, otherReceipts, RECEIPT_SCHEMA, type Receipt, readReceipt } from './receipt.ts'
import type { SettingsFile, Tree } from './tree.ts'
import { isNewer } from './version.ts'
import { atOurPlaces, hasForeignSource, isOurFolder, marketplaceIn, mentionsUs, pinRecord } from './without-entries.ts'

/** What setup is to put in a tree. */
export interface Install {
  plugin: Plugin
  pins?: Pins
  allowsDowngrade?: boolean
}

async function isExposed(tree: Tree, writes: FileChange[]): Promise<boolean> {
  const paths = new Set(writes.flatMap(({ path }) => [path, path.slice(0, path.lastIndexOf('/'))]))
  const stats = await Promise.all([tree.pluginFolder, ...paths].map((path) => tree.stat(path)))
  return stats.some((stat) => stat && (canUsersWrite(stat) || canUsersRead(stat) === false))
}

async function isInPlace(tree: Tree, { path, after, isExecutable }: FileChange): Promise<boolean> {
  const [before, stat] = await Promise.all([tree.peek(path, after?.length), tree.stat(path)])
  return isSameContent(before, after) && (!stat?.access || Boolean(stat.access.mode & 0o100) === isExecutable)
}

async function refuseDowngrade(tree: Tree, { title, version }: Plugin): Promise<void> {
  const installed = (await tree.peekSettings(`${tree.pluginFolder}/${MANIFEST}`))?.version
  if (typeof installed !== 'string' || !/^[\w.+-]{1,64}$/.test(installed) || !isNewer(installed, version)) return
  throw new ProblemError(
    `${tree.pathOf(tree.pluginFolder)} holds ${title} ${installed}, which is newer than this ${version}.`,
    'Use the newer one, or add --allow-downgrade to replace it.',
  )
}

/** All of the plugin or none of it, where its folder may be emptied first. */
async function pluginChanges(tree: Tree, { plugin, allowsDowngrade }: Install): Promise<Change[]> {
  if (!allowsDowngrade) await refuseDowngrade(tree, plugin)
  const writes = pluginWrites(tree.scope, plugin)
  const reclaim: Change[] = tree.scope === 'managed' ? [{ kind: 'reclaim', path: tree.pluginFolder }] : []
  const strays = await straysIn(plugin, (below) => tree.list(`${tree.pluginFolder}/${below}`))
  if (strays.length > 0) return [...reclaim, { kind: 'clear', path: tree.pluginFolder }, ...writes]
  const inPlace = await Promise.all(writes.map((write) => isInPlace(tree, write)))
  const differing = writes.filter((_, index) => !inPlace[index])
  if (tree.scope === 'user') return differing
  return differing.length === 0 && !(await isExposed(tree, writes)) ? [] : [...reclaim, ...writes]
}

async function newReceipt(tree: Tree, others: Receipt[]): Promise<Receipt> {
  // Where the plugin is there already, an install whose receipt is gone may have made the folders around it.
  const isFirst = tree.scope === 'managed' && !(await tree.stat(tree.pluginFolder))
  const folders = isFirst ? SHARED_FOLDERS.filter((path) => others.every((one) => one.foundFolders.includes(path))) : []
  const stats = await Promise.all(folders.map((path) => tree.stat(path)))
  return { schema: RECEIPT_SCHEMA, files: {}, foundFolders: folders.filter((_, index) => stats[index]) }
}

/**
 * What uninstall should go back to. Entries of an earlier install of ours are never taken for someone else's, nor is
 * what setup made for another plugin: whichever plugin goes last takes that away.
 */
function startingPoint(
  { plugin, scope }: Tree,
  { settings, content }: SettingsFile,
  others: EditRecord[],
): Pick<EditRecord, 'found' | 'isCreated'> {
  const present = isOurFolder(plugin, marketplaceIn(plugin, settings), scope) ? {} : atOurPlaces(plugin, settings)
  const wasThere = ([key, ours]: [string, unknown]): boolean =>
    Object.keys(ours ?? {}).length > 0 || others.every(({ found }) => key in found)
  return {
    found: Object.fromEntries(Object.entries(present).filter(wasThere)),
    isCreated: content === null || others.some(({ isCreated }) => isCreated),
  }
}

/** Our source would replace that of a marketplace of the same name, and take its other plugins away. */
export function refuseTakenMarketplace({ plugin, scope }: Tree, settings: Settings, where: string): void {
  const others = Object.entries(asObject(settings.enabledPlugins)).flatMap(([id, isOn]) =>
    isOn && id !== plugin.id && id.endsWith(`@${plugin.marketplace}`) ? id : [],
  )
  if (others.length === 0 || !hasForeignSource(plugin, settings, scope)) return
  throw new ProblemError(
    `The marketplace ${plugin.marketplace} in ${where} serves ${others.join(', ')}, which ${plugin.title} would displace.`,
    "Give the plugin's folder a .claude-plugin/marketplace.json with a name of its own.",
  )
}

/** The backup and the receipt come first, so that the edit can be undone wherever a run stops. */
async function settingsChanges(tree: Tree, path: string, { plugin, pins = {} }: Install): Promise<Change[]> {
  const file = await tree.settingsFile(path)
  const { settings, content: before } = file
  refuseTakenMarketplace(tree, settings, tree.pathOf(path))
  const entries = {
    plugin,
    source: directorySource(await pathToDeclare(tree, settings)),
    options: pins,
    scope: tree.scope,
  }
  const wanted = withEntries(settings, entries, tree.pathOf(path))
  if (isSameValue(wanted, settings)) return []

  const after = tree.edited(file, wanted)
  const original = before ? await sha256(before) : undefined
  const others = await otherReceipts(tree)
  const receipt = (await readReceipt(tree)) ?? (await newReceipt(tree, others))
  const earlier = mentionsUs(plugin, settings) ? receipt.files[path] : undefined
  const othersRecords = others.flatMap(({ files }) => files[path] ?? [])
  const { found, isCreated } = earlier ?? startingPoint(tree, file, othersRecords)
  const pinned = pinRecord(plugin, settings, pins, earlier?.pinned, othersRecords)
  const record = { found, isCreated, pinned, original, written: await sha256(after) }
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
export async function installChanges(tree: Tree, path: string, install: Install): Promise<Change[]> {
  const settings = await settingsChanges(tree, path, install)
  // The receipt notes which folders were there before us, so it precedes the plugin's; the settings come last.
  return [...settings.slice(0, -1), ...(await pluginChanges(tree, install)), ...settings.slice(-1)]
}
