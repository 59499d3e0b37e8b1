// Where everything is kept. Forward slashes work on every platform.
import type { Files } from '../../platforms/files.ts'
import { fingerprint } from '../handoff/ref.ts'

export interface Store {
  files: Files
  configFolder: string
}

/** The name of a project's private folder and a handoff's id. Nothing else can be made to point at a file. */
export const REFERENCE = /^[A-Za-z0-9-]+\/handoff-\d{8}T\d{6}Z(?:-\d+)?$/

export const stateFolder = (configFolder: string): string => `${configFolder}/carryover`
export const projectsFolder = ({ configFolder }: Store): string => `${stateFolder(configFolder)}/projects`
export const projectFolder = (store: Store, project: string): string => `${projectsFolder(store)}/${project}`
export const sessionsFolder = ({ configFolder }: Store): string => `${stateFolder(configFolder)}/sessions`
/** Holds `TOKEN.json` for each served link, in the shape of a session's pointer. */
export const linksFolder = ({ configFolder }: Store): string => `${stateFolder(configFolder)}/viewer/links`

/** Holds the shareable copies. Anyone may have put files here: never read it as state. */
export const sharedFolder = (root: string): string => `${root}/.carryover/handoff`

/** The name of the private folder for a root that is spelled exactly so. */
export const nameAsSpelled = (root: string): string =>
  `${root
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(-60)
    .replace(/^-/, '')}-${fingerprint(root)}`

/** One spelling of a Windows path: editors start Claude Code in `c:\`, and shells in `C:\`. */
export const canonical = (root: string): string =>
  /^[a-z]:[\\/]/i.test(root) ? root.charAt(0).toUpperCase() + root.slice(1).replaceAll('/', '\\') : root

export const projectName = (root: string): string => nameAsSpelled(canonical(root))

export const projectOf = (reference: string): string => reference.slice(0, reference.indexOf('/'))
export const idOf = (reference: string): string => reference.slice(reference.indexOf('/') + 1)

/** One of a handoff's private files: its record, its data, its Markdown, its page. `.ledger.json` is format 1's. */
export const fileOf = (
  store: Store,
  reference: string,
  ending: '.json' | '.data.json' | '.md' | '.html' | '.shareable.md' | '.ledger.json',
): string => `${projectsFolder(store)}/${reference}${ending}`

/** When a handoff was made: `2027-01-02T09:30:00Z` for `handoff-20270102T093000Z`. */
export const timeOf = (id: string): string => id.replace(/^handoff-(....)(..)(.....)(..)(...).*/, '$1-$2-$3:$4:$5')

/** Whether a project's `.carryover/handoff` is really there: neither it nor its parent is a link. */
export async function hasSharedFolder({ files }: Store, root: string): Promise<boolean> {
  const kinds = await Promise.all([`${root}/.carryover`, sharedFolder(root)].map(files.kindOf)).catch(() => [])
  return kinds[0] === 'folder' && kinds[1] === 'folder'
}

/** The `file:` URL of an absolute path, be it POSIX, on a Windows drive or on a Windows share. */
export function fileUrl(path: string): string {
  const slashed = path.startsWith('/') ? path : path.replaceAll('\\', '/')
  const encoded = encodeURI(slashed).replace(/[?#]/g, encodeURIComponent)
  if (path.startsWith('\\\\')) return `file:${encoded}`
  return `file://${path.startsWith('/') ? '' : '/'}${encoded}`
}
