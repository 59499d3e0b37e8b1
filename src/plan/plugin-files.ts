import { PLUGIN_FILES } from '../product/identity.ts'
import { CARRYOVER, type Plugin } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'

/** Carryover, from its folder. It reads the listed files and no others: the client adds files of its own to a folder that it loads. */
export async function loadCarryover(folder: string, read: (path: string) => Promise<Uint8Array>): Promise<Plugin> {
  const load = async (name: string): Promise<[string, Uint8Array]> => {
    const path = `${folder}/${name}`
    const bytes = await read(path).catch(() => {
      throw new ProblemError(`Carryover's own file ${path} cannot be read.`, 'Install Carryover again.')
    })
    return [name, bytes]
  }
  // The manifests come last, so that they never name a file that is not there yet.
  const files = new Map(await Promise.all(PLUGIN_FILES.toReversed().map(load)))
  return { ...CARRYOVER, files, executables: new Set() }
}
