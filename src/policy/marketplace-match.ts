import { asObject, type Settings } from './settings.ts'

function matchesPattern(pattern: unknown, text: unknown): boolean {
  try {
    return typeof pattern === 'string' && typeof text === 'string' && new RegExp(pattern).test(text)
  } catch {
    return false
  }
}

/** The client drops an allowlist entry whose pattern is no regular expression. */
export function hasSoundPattern(entry: unknown): boolean {
  const { pathPattern, hostPattern } = asObject(entry)
  try {
    return Boolean(new RegExp(String(pathPattern ?? hostPattern ?? '')))
  } catch {
    return false
  }
}

/** The host and path of a git source, whether it is written as a URL, as `git@host:path` or as a GitHub `repo`. */
function addressOf({ source, url, repo }: Settings): { host: string; path: string } | undefined {
  if (source === 'github') return { host: 'github.com', path: String(repo) }
  const [, host, path] = /^(?:[a-z+]+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+(?=\/))?[:/](?!\/)(.*)$/i.exec(String(url)) ?? []
  return host && path ? { host: host.toLowerCase(), path: path.replace(/(?:\.git)?\/?$/, '') } : undefined
}

export const isSameSource = (entry: unknown, source: Settings): boolean =>
  ['source', 'path', 'url', 'repo', 'ref'].every((field) => asObject(entry)[field] === source[field])

/** Whether an allowlist entry admits this source: by a pattern, or by the very same spelling. */
export function admits(entry: unknown, source: Settings): boolean {
  const rule = asObject(entry)
  const isLocal = source.source === 'directory' || source.source === 'file'
  if (rule.source === 'pathPattern') return isLocal && matchesPattern(rule.pathPattern, source.path)
  if (rule.source === 'hostPattern') return matchesPattern(rule.hostPattern, addressOf(source)?.host)
  if (rule.source === 'github' && source.source === 'github' && coversOwner(rule, source)) return true
  return isSameSource(rule, source)
}

function coversOwner(rule: Settings, source: Settings): boolean {
  const owner = /^(.+\/)\*$/.exec(String(rule.repo))?.[1]
  return owner !== undefined && Boolean(addressOf(source)?.path.startsWith(owner))
}

const withoutFinalSlash = (path: unknown): string => String(path).replace(/[\\/]$/, '')

/** Whether a blocklist entry catches this source. A blocklist sees through other spellings of the same place. */
export function blocks(entry: unknown, source: Settings): boolean {
  const rule = asObject(entry)
  if (admits(rule, source)) return true
  if (rule.source === 'directory' && source.source === 'directory') {
    return withoutFinalSlash(rule.path) === withoutFinalSlash(source.path)
  }
  const [blocked, ours] = [addressOf(rule), addressOf(source)]
  if (!blocked || blocked.host !== ours?.host || (rule.ref !== undefined && rule.ref !== source.ref)) return false
  return blocked.path.toLowerCase() === ours.path.toLowerCase() || coversOwner(rule, source)
}
