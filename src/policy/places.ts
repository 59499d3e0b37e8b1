import type { Host, Platform } from '../../platforms/platform.ts'
import type { PluginSpec } from '../product/plugin.ts'

// Relative to the managed folder, or to the user's config folder.
export const MANAGED_FILE = 'managed-settings.json'
export const DROP_IN_FOLDER = 'managed-settings.d'
export const USER_FILE = 'settings.json'

/** The client's record of where each marketplace came from, in the user's config folder. */
export const KNOWN_MARKETPLACES = 'plugins/known_marketplaces.json'

/** The server-managed settings as the client last fetched them, in the user's config folder. */
export const SERVER_CACHE = 'remote-settings.json'

/** Managed folders that others may use too, deepest first. */
export const SHARED_FOLDERS = ['marketplaces', DROP_IN_FOLDER, '.']

/** Where one plugin's install lies, relative to the managed folder or to the user's config folder. */
export interface Layout {
  pluginFolder: { managed: string; user: string }
  dropIn: string
  /** Left by an exported rollout: it begins with the format's name. */
  installedBy: string
  receipt: string
  backups: string
  /** The script behind the sudo command, in the user's config folder. */
  stagedScript: string
}

export const pluginFolderOf = (slug: string): Layout['pluginFolder'] => ({
  managed: `marketplaces/${slug}`,
  user: `${slug}/marketplace`,
})

export const layoutOf = ({ slug }: Pick<PluginSpec, 'slug'>): Layout => ({
  pluginFolder: pluginFolderOf(slug),
  dropIn: `${DROP_IN_FOLDER}/50-${slug}.json`,
  installedBy: `marketplaces/${slug}/.installed-by`,
  receipt: `${slug}/receipt.json`,
  backups: `${slug}/backups`,
  stagedScript: `${slug}/as-root.sh`,
})

export const managedFile = ({ join, managedFolder }: Platform): string => join(managedFolder, MANAGED_FILE)

export const managedPluginFolder = ({ join, managedFolder }: Platform, plugin: PluginSpec): string =>
  join(managedFolder, layoutOf(plugin).pluginFolder.managed)

export const userPluginFolder = (host: Host, plugin: PluginSpec): string =>
  host.platform.join(host.configFolder, layoutOf(plugin).pluginFolder.user)

export const userSettingsFile = (host: Host): string => host.platform.join(host.configFolder, USER_FILE)

/** The client's own state, which lies beside the usual config folder and inside any other. */
export const clientStateFile = ({ platform, env, configFolder, user }: Host): string =>
  platform.join(env.CLAUDE_CONFIG_DIR ? configFolder : user.home, '.claude.json')

export const directorySource = (path: string): { source: 'directory'; path: string } => ({ source: 'directory', path })
