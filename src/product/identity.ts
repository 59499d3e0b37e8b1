import { version } from '../../package.json'

export const VERSION: string = version

/** The name of the plugin and of its marketplace. */
export const NAME = 'carryover'
export const PLUGIN_ID = `${NAME}@${NAME}`

export const OLDEST_CLIENT = '2.1.337'

/** The optional page server, relative to the plugin's folder. */
export const SERVER_FILE = 'viewer/server.mjs'

/** Every file of the plugin, relative to its folder. That folder is the marketplace too. */
export const PLUGIN_FILES = [
  '.claude-plugin/marketplace.json',
  '.claude-plugin/plugin.json',
  'hooks/hooks.json',
  'hooks/register.js',
  SERVER_FILE,
] as const
