// What the deb and the rpm share: their files, and a run of the system's own tool to build them.
import { execFile } from 'node:child_process'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { linux } from '../../../platforms/linux.ts'
import { nodeFiles } from '../../../platforms/node/files.ts'
import { inScratchFolder } from '../../../platforms/node/scratch.ts'
import { layoutOf } from '../../policy/places.ts'
import { ProblemError } from '../../shared/problem.ts'
import { type Artifact, artifact } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'
import { dropInFile, pluginFiles } from './install.ts'

/** The time of every file in a package: the start of 2026. */
const FIXED_TIME = '1767225600'

/** By path from the root, without its slash. */
export const packageFiles = (request: PluginRequest): Artifact[] =>
  [...pluginFiles(request), dropInFile(request, linux)].map(({ path, after, isExecutable }) =>
    artifact(`${linux.managedFolder.slice(1)}/${path}`, after, isExecutable ? 0o755 : 0o644),
  )

/**
 * A version spelled so that dpkg and rpm order it as the scripts do. Both take `1.0` for more than `1`, count what
 * follows a `+`, keep the hyphen for the revision, and sort only what follows `~` below its release.
 */
export function packageVersion(version: string): string {
  const [, numbers = '', preRelease = ''] = /^([\d.]*)([^+]*)/.exec(version) ?? []
  const [major, minor = '0', patch = '0', ...more] = numbers.replace(/(?:\.0*)+$/, '').split(/\.+/)
  return [major, minor, patch, ...more].join('.') + preRelease.replace(/^(?=.)-?/, '~').replaceAll('-', '.')
}

export const packageSlots = ({
  plugin,
  revision,
}: PluginRequest): Record<'packageVersion' | 'revision' | 'folder' | 'dropInPath' | 'kept', string> => ({
  packageVersion: packageVersion(plugin.version),
  revision: String(revision),
  folder: linux.managedFolder,
  // Where the plugin waits out a removal, if another managed file names it, or an upgrade that may fail.
  kept: `${layoutOf(plugin).pluginFolder.managed}.kept`,
  dropInPath: `${linux.managedFolder}/${layoutOf(plugin).dropIn}`,
})

interface NativeBuild {
  program: string
  /** How to get the program. */
  fix: string
  /** Written to a new folder, in which the program runs. */
  inputs: Artifact[]
  args: (folder: string) => string[]
  /** What the program writes, relative to that folder. */
  output: string
}

async function runIn(folder: string, { program, args, fix }: NativeBuild): Promise<void> {
  // A home of its own keeps the admin's macros and defaults out of the package.
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, LC_ALL: 'C', SOURCE_DATE_EPOCH: FIXED_TIME }
  try {
    await promisify(execFile)(program, args(folder), { cwd: folder, env })
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string }
    if (code === 'ENOENT') throw new ProblemError(`${program} is not installed, and this format is built with it.`, fix)
    throw new ProblemError(`${program} failed: ${stderr?.trim() || code}`, `Fix that and try again. ${fix}`)
  }
}

/** The package that the system's own tool builds from these files. */
export async function buildNatively(build: NativeBuild): Promise<Uint8Array> {
  // rpmbuild passes its folders to a shell unquoted.
  const parent = /^\/[\w./-]*$/.test(tmpdir()) ? tmpdir() : '/tmp'
  try {
    return await inScratchFolder({ parent, files: build.inputs }, async (folder) => {
      await runIn(folder, build)
      return (
        (await nodeFiles.read(join(folder, build.output))) ?? Promise.reject(new Error(`${build.program} wrote none`))
      )
    })
  } catch (error) {
    if (error instanceof ProblemError) throw error
    throw new ProblemError(
      `The package cannot be built in ${parent}: ${(error as Error).message}`,
      'Make room there, or name another folder in TMPDIR.',
    )
  }
}
