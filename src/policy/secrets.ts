// A policy's values as they may be shown: an admin pastes them into tickets and CI logs.
import { isDictionary, type KeyPath } from './settings.ts'

const HIDDEN = '<hidden>'

const HOLDS_SECRETS = /^(?:env|headers|args|serverCommand)$/
const NAMES_SECRET = /(?:token|secret|password|credential|key)$/i
export const NAMES_COMMAND = /(?:^command|Helper|Refresh|Export|Wrapper)$/

/** A command keeps its program, and a URL its scheme, host and nothing else that could carry a token. */
function shownText(path: KeyPath, text: string): string {
  const key = String(path.findLast((part) => typeof part === 'string'))
  if (NAMES_SECRET.test(key) || (path[0] === 'pluginConfigs' && path.includes('options'))) return HIDDEN
  if (NAMES_COMMAND.test(key)) return /^[^\s=]+$/.test(text) ? text : `${/^[^\s=]+ /.exec(text)?.[0] ?? ''}${HIDDEN}`
  const url = text.replace(/(?<=:\/\/)[^\s/]*@/g, `${HIDDEN}@`).replace(/(?<=^https?:\/\/[^\s?]{1,2000}\?)\S+/, HIDDEN)
  // The address of a webhook or an MCP server is often its password too.
  return /^(?:hooks|managedMcpServers)$/.test(String(path[0]))
    ? url.replace(/^(https?:\/\/[^/]+\/).+/s, `$1${HIDDEN}`)
    : url
}

export function shown(path: KeyPath, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => shown([...path, index], item))
  if (isDictionary(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shown([...path, key], inner)]))
  }
  if (path.some((key) => HOLDS_SECRETS.test(String(key)))) return HIDDEN
  return typeof value === 'string' ? shownText(path, value) : value
}
