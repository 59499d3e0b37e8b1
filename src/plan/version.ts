// A plugin's version: which of two is newer, and the mark that tells two builds of one version apart.
import { parseSettings } from '../policy/parse.ts'
import { jsonText } from '../policy/settings.ts'
import type { Plugin } from '../product/plugin.ts'
import { decode } from '../shared/text.ts'
import { sha256, utf8 } from './bytes.ts'
import { MANIFEST } from './plugin-files.ts'

/** `!` opens a pre-release and `#` ends a release, so both sort before a further number. Exported scripts do the same. */
const sortKey = (version: string): string =>
  version
    .replace(/\+.*/, '')
    .replace(/^[\d.]*/, '$&!')
    .replace(/!$/, '#')
    .replace(/(?:\.0*)*([!#])/, '$1')
    .replace(/\d+/g, (number) => number.padStart(40, '0'))

export const isNewer = (version: string, than: string): boolean => sortKey(version) > sortKey(than)

const markedPrefix = ({ version }: Plugin): string => `${version}${version.includes('+') ? '.' : '+'}files.`

/** Git must hand on each file as it is. The last line of a `.gitattributes` wins, and the nearest such file. */
const AS_IT_IS = '* -text -filter -ident -working-tree-encoding\n'

function inGit(plugin: Plugin, version: string): Plugin {
  const attributes = ['.gitattributes', ...plugin.files.keys()]
    .filter((name) => /(?:^|\/)\.gitattributes$/.test(name))
    .map((name): [string, Uint8Array] => {
      const own = plugin.files.get(name)
      return [name, utf8(own ? `${decode(own)}\n${AS_IT_IS}` : AS_IT_IS)]
    })
  const parsed = parseSettings(decode(plugin.files.get(MANIFEST) ?? utf8('{}')))
  const manifest = utf8(jsonText({ ...('settings' in parsed && parsed.settings), version }))
  return { ...plugin, files: new Map([...plugin.files, ...attributes, [MANIFEST, manifest]]) }
}

/** Claude Code takes a plugin from git anew only when its version changes, so the manifest's gets a digest of the files. */
export async function forGit(plugin: Plugin): Promise<Plugin> {
  const rows = [...plugin.files].map(async ([name, bytes]) => [name, plugin.executables.has(name), await sha256(bytes)])
  const digest = await sha256(utf8(JSON.stringify(await Promise.all(rows))))
  return inGit(plugin, `${markedPrefix(plugin)}${digest.slice(0, 12)}`)
}

/** What to compare an installed copy with, given the version in that copy's manifest. */
export const markedLike = (plugin: Plugin, installed: unknown): Plugin =>
  typeof installed === 'string' && installed.startsWith(markedPrefix(plugin))
    ? { ...inGit(plugin, installed), version: installed }
    : plugin
