// A policy's values as they may be shown: an admin pastes them into tickets and CI logs.
import { knownIn, replacer } from '../shared/mask.ts'
import { isDictionary, type KeyPath } from './settings.ts'

const HIDDEN = '<hidden>'

const HOLDS_SECRETS = /^(?:envs?|env\..*|headers|args|serverCommand)$/i
/** An environment variable, wherever it was put. */
const VARIABLE = /^[A-Z][A-Z\d_]+$/
const NAMES_SECRET = /(?:token|secret|password|credential|key)$/i
export const NAMES_COMMAND = /(?:^command|Helper|Refresh|Export|Wrapper)$/

/**
 * A URL keeps its scheme and host: the address of a webhook or an MCP server is often its password too. A path stays
 * only where it is a wildcard or names a git repository.
 */
const withoutUrlSecrets = (text: string): string =>
  text.replace(/:\/\/([^\s/]*@)?([^\s/?#"')]*)([^\s"')]*)/g, (_, login, host: string, rest: string) => {
    const kept = /^\/?\*?$|^[^?#]*\.git$/.test(rest) ? rest : `/${HIDDEN}`
    return `://${login ? `${HIDDEN}@` : ''}${host}${kept}`
  })

/** Any text may hold a credential: a permission rule spells out a whole command. */
export function withoutSecrets(text: string): string {
  const rest = withoutUrlSecrets(text)
  return replacer(knownIn(rest), HIDDEN)(rest)
}

/** A command keeps its program alone. */
function shownText(path: KeyPath, text: string): string {
  const key = String(path.findLast((part) => typeof part === 'string'))
  if (NAMES_SECRET.test(key) || (path[0] === 'pluginConfigs' && path.includes('options'))) return HIDDEN
  if (NAMES_COMMAND.test(key))
    return /^[^\s=]+$/.test(text) ? withoutUrlSecrets(text) : `${/^[^\s=]+ /.exec(text)?.[0] ?? ''}${HIDDEN}`
  return key === '$schema' ? text : withoutSecrets(text)
}

/** `isUnknown`: Claude Code does not know the key, so nothing says what its texts are. */
export function shown(path: KeyPath, value: unknown, isUnknown = false): unknown {
  if (Array.isArray(value)) return value.map((item, index) => shown([...path, index], item, isUnknown))
  if (isDictionary(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, shown([...path, key], inner, isUnknown)]),
    )
  }
  if (path.some((key) => HOLDS_SECRETS.test(String(key)) || VARIABLE.test(String(key)))) return HIDDEN
  if (typeof value !== 'string') return value
  return isUnknown ? HIDDEN : shownText(path, value)
}
