import type { Host } from '../../platforms/platform.ts'
import { printable } from '../shared/text.ts'

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')

/** Replaces a folder where it starts a path, as written plainly or inside JSON. */
function shorten(text: string, folder: string | undefined, short: string): string {
  const trimmed = folder?.replace(/[\\/]+$/, '')
  if (!trimmed) return text
  const spellings = [JSON.stringify(trimmed).slice(1, -1), trimmed].map(escaped).join('|')
  return text.replace(new RegExp(`(?<![\\w/])(?:${spellings})(?![\\w-]|\\.\\w)`, 'g'), () => short)
}

const PRIVATE: [pattern: RegExp, standIn: string][] = [
  [/\b[a-z][a-z+]{1,15}:\/\/(?!code\.claude\.com\/)[^\s"']*[^\s"'.,)]/gi, '<url>'],
  [/(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+(?::[^\s"']+)?/g, '<address>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/\bsk-ant-[\w-]+/g, '<key>'],
  [/("(?:repo|hostPattern)":")(?:[^"\\]|\\.)*/g, '$1<hidden>'],
  [/(Managed Preferences\/)[^/\n]+(?=\/com\.)/g, '$1<user>'],
  [/(?<![\w~])(\/home\/|\/Users\/|:\\+Users\\+)[^\\/\s"']+/g, '$1<user>'],
]

/** A line of the report without what names a person, a project or an organization's servers. */
export function forPublic(text: string, { user, configFolder }: Host, project?: string): string {
  const isOutsideHome = shorten(configFolder, user.home, '~') === configFolder
  let result = isOutsideHome ? shorten(text, configFolder, '$CLAUDE_CONFIG_DIR') : text
  if (project && project !== user.home) result = shorten(result, `${project}/.claude`, '.claude')
  result = shorten(result, user.home, '~')
  for (const [pattern, standIn] of PRIVATE) result = result.replace(pattern, standIn)
  // An allowlist entry must match to the letter.
  const note = /"(?:path":"[~$]|url":"<)/.test(result) ? ' Write the path or URL out in full.' : ''
  return printable(result) + note
}
