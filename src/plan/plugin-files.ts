import { PLUGIN_FILES } from '../product/identity.ts'
import { ProblemError } from '../shared/problem.ts'

/** The plugin's files in the order to write them, by path relative to its folder. */
export type PluginFiles = ReadonlyMap<string, Uint8Array>

/** Reads the listed files and no others: the client adds files of its own to a folder that it loads. */
export async function loadPluginFiles(
  folder: string,
  read: (path: string) => Promise<Uint8Array>,
): Promise<PluginFiles> {
  const load = async (name: string): Promise<[string, Uint8Array]> => {
    const path = `${folder}/${name}`
    const bytes = await read(path).catch(() => {
      throw new ProblemError(`Carryover's own file ${path} cannot be read.`, 'Install Carryover again.')
    })
    return [name, bytes]
  }
  // The manifests come last, so that they never name a file that is not there yet.
  return new Map(await Promise.all(PLUGIN_FILES.toReversed().map(load)))
}
