import type { Host, Platform } from '../../platforms/platform.ts'
import { NAME } from '../product/identity.ts'

// Relative to the managed folder, or to the user's config folder.
export const MANAGED_FILE = 'managed-settings.json'
export const DROP_IN_FOLDER = 'managed-settings.d'
export const USER_FILE = 'settings.json'
export const PLUGIN_FOLDER = { managed: `marketplaces/${NAME}`, user: `${NAME}/marketplace` } as const

export const managedFile = ({ join, managedFolder }: Platform): string => join(managedFolder, MANAGED_FILE)

export const managedPluginFolder = ({ join, managedFolder }: Platform): string =>
  join(managedFolder, PLUGIN_FOLDER.managed)

export const userPluginFolder = (host: Host): string => host.platform.join(host.configFolder, PLUGIN_FOLDER.user)

export const userSettingsFile = (host: Host): string => host.platform.join(host.configFolder, USER_FILE)

export const directorySource = (path: string): { source: 'directory'; path: string } => ({ source: 'directory', path })
