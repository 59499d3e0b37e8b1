import { version } from '../../package.json'

export const VERSION: string = version

/** The name of the plugin and of its marketplace. */
export const NAME = 'carryover'
export const PLUGIN_ID = `${NAME}@${NAME}`

export const OLDEST_CLIENT = '2.1.337'

/** The optional page server, relative to the plugin's folder. */
export const SERVER_FILE = 'viewer/server.mjs'

/** The frame and the styles of a handoff's page. */
export const PAGE_FILE = 'viewer/page.html'

/** The second plugin of the marketplace, and its folder. It is loaded only to answer `/handoff-setup`. */
export const SETUP_NAME = `${NAME}-setup`
export const SETUP_FOLDER = 'setup'

/** Every file of the plugin, relative to its folder. That folder is the marketplace too. */
export const PLUGIN_FILES = [
  '.claude-plugin/marketplace.json',
  '.claude-plugin/plugin.json',
  'hooks/hooks.json',
  'hooks/register.js',
  'setup/.claude-plugin/plugin.json',
  'setup/hooks/hooks.json',
  'setup/hooks/register.js',
  SERVER_FILE,
  PAGE_FILE,
] as const
