// The plugin's evidence that it runs. It is lines of `name=value`, since the scripts on an endpoint have no JSON parser.

/** Relative to the user's config folder. */
export const STATUS_FILE = 'carryover/status.txt'

/** The client's copy of the server-managed settings, in the same folder. */
export const SERVER_CACHE = 'remote-settings.json'
/** Up to this size it is `{}`, which counts as no file: a first start may write it after the plugin has looked. */
export const EMPTY_CACHE_BYTES = 4

/** Every reader ignores a larger file. */
export const MAX_STATUS_BYTES = 4096

const COUNT = '0|[1-9][0-9]{0,14}'
const RELEASE = '[0-9][0-9A-Za-z.+-]{0,39}'

/** Each field, with all that it may hold. sh and PowerShell match the same patterns. Times are milliseconds since 1970. */
export const STATUS_FIELDS = {
  format: '1',
  // These describe the last start.
  version: RELEASE,
  client: RELEASE,
  install: 'managed|user',
  /** `unsure`: it had the hook, but new server-managed settings arrived during that start. */
  hook: 'yes|no|unsure',
  /** `paused` is by the policy's options; `off` by the user's, or by a variable. */
  state: 'on|paused|off|no-compaction',
  /** The size of `SERVER_CACHE`, by which a change to those settings is seen. */
  serverBytes: COUNT,
  starts: COUNT,
  lastStart: COUNT,
  handoffs: COUNT,
  lastHandoff: COUNT,
  fallbacks: COUNT,
  lastFallback: COUNT,
}

export type PluginStatus = { [Name in keyof typeof STATUS_FIELDS]?: string }

/** The known fields that hold what they may. Nothing else of the text is kept. */
export function parseStatus(text: string): PluginStatus {
  const status: PluginStatus = Object.fromEntries(
    Object.entries(STATUS_FIELDS).flatMap(([name, pattern]) => {
      const value = new RegExp(`(?:^|\n)${name}=(${pattern})\r?\n`).exec(text)?.[1]
      return value ? [[name, value]] : []
    }),
  )
  return status.format ? status : {}
}

export const statusText = (status: PluginStatus): string =>
  Object.entries({ format: '1', ...status })
    .map(([name, value]) => `${name}=${value}\n`)
    .join('')
