// Reads a plugin's folder as untrusted: what is taken from it goes to every machine, as root, readable by everyone.
import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isLeftOut } from '../plan/plugin-files.ts'
import type { Plugin } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { decode } from '../shared/text.ts'

const MOST_ENTRIES = 2000
const MOST_BYTES = 16 * 1024 * 1024
/** With the managed folder before it, a longer path would pass the 260 characters of Windows. */
const LONGEST_PATH = 140

const UNPORTABLE = /[\p{Cc}\p{Cf}\ufffd\\:*?"<>|]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/iu

const EXAMPLE = /(?:^|[._-])(?:example|sample|template|tmpl|dist)(?:\.|$)/i
const SECRET_NAME = /^\.env(?:rc)?(?![a-z])|\.env$|^[._]netrc$|^\.(?:git-credentials|credentials\.json|pgpass)$/i
/** These mostly hold harmless settings, so their content decides. */
const MAY_HOLD_LOGIN = /^(?:\.npmrc|\.yarnrc\.yml|\.pypirc|credentials)$/i
/** One that names a variable, as `${NPM_TOKEN}` does, is no secret. */
const LOGIN = /(?:_auth|token|password|ident|access_key)"?[ \t]*[=:][ \t]*["']?[^\s"'$]|:\/\/[^\s/:]+:[^\s/:@$]+@/i
/** A key file, or a service account's JSON. */
const PRIVATE_KEY = /(?:^\s*|"private_key": ?")-----BEGIN [A-Z ]*PRIVATE KEY/

function holdsSecrets(path: string, content: Uint8Array): boolean {
  const name = basename(path)
  if (EXAMPLE.test(name)) return false
  const text = decode(content)
  return (
    path.split('/').some((part) => SECRET_NAME.test(part)) ||
    PRIVATE_KEY.test(text) ||
    (MAY_HOLD_LOGIN.test(name) && LOGIN.test(text))
  )
}

const refusal = (place: string, what: string, fix: string): ProblemError => new ProblemError(`${place} ${what}.`, fix)

function checkName(place: string, name: string, path: string, siblings: Set<string>): void {
  const folded = name.normalize().toLowerCase()
  if (UNPORTABLE.test(name)) throw refusal(place, 'has a name that not every platform can hold', 'Rename it.')
  if (path.length > LONGEST_PATH) {
    throw refusal(place, `has a path of more than ${LONGEST_PATH} characters inside the plugin`, 'Shorten it.')
  }
  if (siblings.has(folded)) {
    throw refusal(place, 'differs from another name only in case, so macOS and Windows would lose one', 'Rename it.')
  }
  siblings.add(folded)
}

function readPublic(place: string, path: string): Uint8Array {
  const content = readFileSync(place)
  if (!holdsSecrets(path, content)) return content
  throw refusal(place, 'may hold secrets, and every user could read it', 'Move it out of the plugin.')
}

/** The files in a fixed order, whatever the file system's. */
export function readPluginFolder(folder: string): Pick<Plugin, 'files' | 'executables'> {
  const files = new Map<string, Uint8Array>()
  const executables = new Set<string>()
  let [entries, bytes] = [0, 0]

  function walk(below: string): void {
    const siblings = new Set<string>()
    for (const name of readdirSync(join(folder, below)).sort()) {
      const [path, place] = [below + name, join(folder, below, name)]
      if (isLeftOut(path)) continue
      checkName(place, name, path, siblings)
      const stats = lstatSync(place)
      if (stats.isSymbolicLink()) throw refusal(place, 'is a link', 'Put a copy of what it leads to in its place.')
      if (!stats.isDirectory() && !stats.isFile()) throw refusal(place, 'is no file or folder', 'Remove it.')
      bytes += stats.isFile() ? stats.size : 0
      if (++entries > MOST_ENTRIES || bytes > MOST_BYTES) {
        const limit = bytes > MOST_BYTES ? `${MOST_BYTES / 2 ** 20} MiB` : `${MOST_ENTRIES} files and folders`
        throw refusal(folder, `holds more than ${limit}`, 'Give --plugin a folder with only what the plugin needs.')
      }
      if (stats.isDirectory()) walk(`${path}/`)
      else files.set(path, readPublic(place, path))
      if (stats.isFile() && stats.mode & 0o100) executables.add(path)
    }
  }

  walk('')
  return { files, executables }
}
