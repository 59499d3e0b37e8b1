import type { Files } from '../../platforms/files.ts'
import { PLUGIN_FILES } from '../product/identity.ts'
import { CARRYOVER, type Plugin } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'

/** Carryover, from its folder. It reads the listed files and no others: the client adds files of its own to a folder that it loads. */
export async function loadCarryover(folder: string, { read }: Pick<Files, 'read'>): Promise<Plugin> {
  const load = async (name: string): Promise<[string, Uint8Array]> => {
    const path = `${folder}/${name}`
    const bytes = await read(path).catch(() => {})
    if (!bytes) throw new ProblemError(`Carryover's own file ${path} cannot be read.`, 'Install Carryover again.')
    return [name, bytes]
  }
  // The manifests come last, so that they never name a file that is not there yet.
  const files = new Map(await Promise.all(PLUGIN_FILES.toReversed().map(load)))
  return { ...CARRYOVER, files, executables: new Set() }
}

/** What tools and the client leave in a plugin's folder. It is neither copied nor taken for a change. */
export const isLeftOut = (path: string): boolean =>
  /(?:^|\/)(?:\.git|\.DS_Store|__pycache__)$|^(?:\.claude-plugin\/types|\.installed-by|\.policy-seen)$/.test(path)

export const MANIFEST = '.claude-plugin/plugin.json'

/** What the client may write beside a mod that it loads. */
const CLIENTS_OWN = ['tsconfig.json', 'node_modules']

/** What lies in an installed plugin's folder besides its files. `list` takes a path that is blank or ends in a slash. */
export async function straysIn({ files }: Plugin, list: (below: string) => Promise<string[]>): Promise<string[]> {
  const folders = new Set([''])
  for (const path of files.keys()) for (const { index } of path.matchAll(/\//g)) folders.add(path.slice(0, index + 1))
  const found = await Promise.all([...folders].map(async (below) => (await list(below)).map((name) => below + name)))
  const isStaged = (path: string): boolean => /(?:^|\/)\.carryover\.\d+\.tmp$/.test(path)
  const isKnown = (path: string): boolean => files.has(path) || folders.has(`${path}/`) || CLIENTS_OWN.includes(path)
  return found.flat().filter((path) => !isKnown(path) && !isLeftOut(path) && !isStaged(path))
}
