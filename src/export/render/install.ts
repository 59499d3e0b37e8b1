// What the scripts and packages of one plugin put on a machine, and the words that their templates share.
import { PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import type { Platform } from '../../../platforms/platform.ts'
import { REGISTRY_KEY, REGISTRY_VALUE } from '../../../platforms/windows.ts'
import { utf8 } from '../../plan/bytes.ts'
import { fleetWrites } from '../../plan/fleet.ts'
import type { FileChange } from '../../plan/plan.ts'
import { DROP_IN_FOLDER, layoutOf, MANAGED_FILE, SHARED_FOLDERS } from '../../policy/places.ts'
import { jsonText } from '../../policy/settings.ts'
import { fill } from '../../shared/text.ts'
import { EMPTY_CACHE_BYTES, MAX_STATUS_BYTES, SERVER_CACHE, STATUS_FIELDS, STATUS_FILE } from '../../store/status.ts'
import { dropInDelivery } from '../delivery.ts'
import type { PluginRequest } from '../request.ts'

/** `plugin` is for the companion of a profile or a registry value, which carries the policy itself. */
export type Cargo = 'plugin' | 'plugin and drop-in'

export type Write = FileChange & { after: Uint8Array }

/** The plugin's folder, which is the same on every platform. */
export const pluginFiles = ({ plugin, format }: PluginRequest): Write[] => fleetWrites(plugin, format) as Write[]

/** Relative to that folder. */
export const pluginFileNames = (request: PluginRequest): string[] =>
  pluginFiles(request).map(({ path }) => path.slice(layoutOf(request.plugin).pluginFolder.managed.length + 1))

export const dropInFile = (request: PluginRequest, platform: Platform): Write => ({
  kind: 'file',
  role: 'settings',
  path: layoutOf(request.plugin).dropIn,
  after: utf8(jsonText(dropInDelivery(request, platform).after)),
})

/** The folders on the way to our files, below the managed folder. Other policy may live in them too. */
export const SHARED_SUBFOLDERS = SHARED_FOLDERS.filter((name) => name !== '.')

const [statusFolder = '', statusName = ''] = `.claude/${STATUS_FILE}`.split(/\/(?=[^/]*$)/)

const CONSTANTS = {
  managedFile: MANAGED_FILE,
  dropInFolder: DROP_IN_FOLDER,
  manifest: '.claude-plugin/plugin.json',
  domain: PREFERENCE_DOMAIN,
  registryKey: REGISTRY_KEY,
  registryValue: REGISTRY_VALUE,
  statusFolder,
  statusName,
  statusLine: Object.entries(STATUS_FIELDS)
    .map(([name, pattern]) => `${name}=(${pattern})`)
    .join('|'),
  maxStatusBytes: String(MAX_STATUS_BYTES),
  serverCache: `.claude/${SERVER_CACHE}`,
  emptyCacheBytes: `${EMPTY_CACHE_BYTES}`,
  // Why a check says `unconfirmed`. They stand between single quotes.
  whenStale: 'no Claude Code here has loaded it since the policy last changed',
  whenOff: 'a user has switched it off, or AUTO_HANDOFF_DISABLE is set',
  whenNoCompaction: 'DISABLE_COMPACT is set',
  whenUsers: 'Claude Code loads it as a user install, not from managed settings',
  whenFilesAlone: 'its files are right, and this check cannot tell whether Claude Code loads it',
}

type Slots = Record<string, string>

/** Fills a template from the names that every export shares, and from `values`. */
export const filled = (template: string, values: Slots = {}): string => fill(template, { ...CONSTANTS, ...values })

/** The same for one plugin. Its name and version are plain words, so they need no quoting. */
export function filledFor({ plugin, allowsDowngrade }: PluginRequest, template: string, values: Slots = {}): string {
  const { title, slug, version } = plugin
  const { pluginFolder, dropIn, installedBy } = layoutOf(plugin)
  const places = { pluginFolder: pluginFolder.managed, dropIn, installedBy }
  return filled(template, { title, slug, version, ...places, allowsDowngrade: allowsDowngrade ? '1' : '0', ...values })
}

/** With `true`, a check says `paused` before any Claude Code has started. */
export const isPaused = ({ options }: PluginRequest, cargo: Cargo): string =>
  String(cargo !== 'plugin' && options.compaction === 'built-in')
