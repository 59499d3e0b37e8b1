// Reads a plugin's folder as untrusted: what is taken from it goes to every machine, as root, readable by everyone.
import { basename, join } from 'node:path'
import { nodeFiles } from '../../platforms/node/files.ts'
import { linkTarget } from '../../platforms/node/locate.ts'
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

async function readPublic(place: string, path: string): Promise<Uint8Array> {
  const content = await nodeFiles.read(place)
  if (!content) throw refusal(place, 'went away while it was being read', 'Try again.')
  if (!holdsSecrets(path, content)) return content
  throw refusal(place, 'may hold secrets, and every user could read it', 'Move it out of the plugin.')
}

/** The files in a fixed order, whatever the file system's. */
export async function readPluginFolder(folder: string): Promise<Pick<Plugin, 'files' | 'executables'>> {
  const files = new Map<string, Uint8Array>()
  const executables = new Set<string>()
  let [entries, bytes] = [0, 0]

  async function walk(below: string): Promise<void> {
    const siblings = new Set<string>()
    for (const name of (await nodeFiles.list(join(folder, below)))?.sort() ?? []) {
      const [path, place] = [below + name, join(folder, below, name)]
      if (isLeftOut(path)) continue
      checkName(place, name, path, siblings)
      if (linkTarget(place)) throw refusal(place, 'is a link', 'Put a copy of what it leads to in its place.')
      const stat = await nodeFiles.stat(place)
      if (!stat || stat.kind === 'other') throw refusal(place, 'is no file or folder', 'Remove it.')
      bytes += stat.kind === 'file' ? stat.size : 0
      if (++entries > MOST_ENTRIES || bytes > MOST_BYTES) {
        const limit = bytes > MOST_BYTES ? `${MOST_BYTES / 2 ** 20} MiB` : `${MOST_ENTRIES} files and folders`
        throw refusal(folder, `holds more than ${limit}`, 'Give --plugin a folder with only what the plugin needs.')
      }
      if (stat.kind === 'folder') await walk(`${path}/`)
      else files.set(path, await readPublic(place, path))
      if (stat.kind === 'file' && stat.access.mode & 0o100) executables.add(path)
    }
  }

  await walk('').catch((error: NodeJS.ErrnoException) => {
    if (!error.syscall) throw error
    const fix = 'Check its owner and mode and those of its folder, or move it out of the plugin.'
    throw refusal(error.path ?? folder, `cannot be read (${error.code})`, fix)
  })
  return { files, executables }
}
