import { PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import { REGISTRY_KEY, REGISTRY_VALUE } from '../../../platforms/windows.ts'
import {
  DROP_IN,
  DROP_IN_FOLDER,
  INSTALLED_BY,
  KEEP_MARK,
  MANAGED_FILE,
  PLUGIN_FOLDER,
  SHARED_FOLDERS,
} from '../../plan/layout.ts'
import { OLDEST_CLIENT, PLUGIN_ID, VERSION } from '../../product/identity.ts'
import { fill } from '../../shared/fill.ts'

/** The folders on the way to our files, below the managed folder. Other policy may live in them too. */
export const SHARED_SUBFOLDERS = SHARED_FOLDERS.filter((name) => name !== '.')

const CONSTANTS = {
  version: VERSION,
  oldestClient: OLDEST_CLIENT,
  pluginId: PLUGIN_ID,
  managedFile: MANAGED_FILE,
  dropInFolder: DROP_IN_FOLDER,
  dropIn: DROP_IN,
  pluginFolder: PLUGIN_FOLDER.managed,
  installedBy: INSTALLED_BY,
  keepMark: KEEP_MARK,
  sharedFoldersInShell: SHARED_SUBFOLDERS.map((name) => `"$folder/${name}"`).join(' '),
  domain: PREFERENCE_DOMAIN,
  registryKey: REGISTRY_KEY,
  registryValue: REGISTRY_VALUE,
}

/** Fills a template from the names that every export shares, and from `values`. */
export const filled = (template: string, values: Record<string, string> = {}): string =>
  fill(template, { ...CONSTANTS, ...values })

export const indented = (lines: string, spaces: number): string => lines.replace(/^(?=.)/gm, ' '.repeat(spaces))
