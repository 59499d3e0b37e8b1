// Puts a rollout in a folder. It replaces an earlier export of the same format, and nothing that a person wrote.
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { isRunning } from '../../platforms/node/is-running.ts'
import { sha256 } from '../plan/bytes.ts'
import { decode } from '../shared/decode.ts'
import { ProblemError } from '../shared/problem.ts'
import { CHECKSUMS, parseChecksums } from './checksums.ts'
import { PAGE, type Rollout, titleOf } from './rollout.ts'

const STAGE = '.carryover-export.'

const contentOf = (path: string): Promise<Buffer | undefined> =>
  readFile(path).catch((error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? undefined : Promise.reject(error)))

/** The files of an earlier export of this format that are as it left them. */
async function untouchedFiles(folder: string, { format }: Rollout): Promise<Set<string>> {
  const textOf = async (name: string): Promise<string> => decode((await contentOf(join(folder, name))) ?? Buffer.of())
  const [title = ''] = (await textOf(PAGE)).split(/\r?\n/, 1)
  if (!title.startsWith(titleOf(''))) return new Set()
  if (title !== titleOf(format)) {
    const other = title.slice(titleOf('').length)
    throw new ProblemError(`${folder} holds a "${other}" export.`, 'Give each format a folder of its own with --out.')
  }
  const untouched = new Set([CHECKSUMS])
  for (const [path, digest] of parseChecksums(await textOf(CHECKSUMS))) {
    const content = await contentOf(join(folder, path))
    if (content && (await sha256(content)) === digest) untouched.add(path)
  }
  return untouched
}

/** Refuses to write over anyone's work, and gives the earlier export's files that must go. */
async function survey(folder: string, rollout: Rollout): Promise<string[]> {
  const untouched = await untouchedFiles(folder, rollout)
  for (const { path, bytes } of rollout.files) {
    const content = await contentOf(join(folder, path))
    if (untouched.delete(path) || !content || content.equals(bytes)) continue
    throw new ProblemError(
      `${join(folder, path)} exists, and is not as an earlier export left it.`,
      'Move it away, or name another folder with --out. Nothing was written.',
    )
  }
  // A role or a marketplace is deployed whole, and an old line for Group Policy would pass for this export's.
  // An earlier package or rollback file is kept, to go back to.
  return [...untouched].filter((path) => path.includes('/') || path.endsWith('.group-policy.txt'))
}

async function sweep(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!name.startsWith(STAGE) || isRunning(Number(name.slice(STAGE.length)))) continue
    await rm(join(folder, name), { recursive: true, force: true })
  }
}

/** Every file is on disk before the first takes its place, so a full disk leaves an earlier export whole. */
async function write(folder: string, { files }: Rollout, leftovers: string[]): Promise<void> {
  const stage = join(folder, `${STAGE}${process.pid}`)
  await mkdir(folder, { recursive: true })
  await sweep(folder)
  await mkdir(stage, { mode: 0o700 })
  try {
    for (const [index, { path, bytes, mode }] of files.entries()) {
      await mkdir(dirname(join(folder, path)), { recursive: true })
      await writeFile(join(stage, String(index)), bytes, { mode })
    }
    for (const path of leftovers) await rm(join(folder, path), { force: true })
    for (const [index, { path }] of files.entries()) await rename(join(stage, String(index)), join(folder, path))
  } finally {
    await rm(stage, { recursive: true, force: true })
  }
}

export async function writeRollout(folder: string, rollout: Rollout, isDryRun: boolean): Promise<void> {
  try {
    const leftovers = await survey(folder, rollout)
    if (!isDryRun) await write(folder, rollout, leftovers)
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException
    if (!syscall) throw error
    throw new ProblemError(
      `${folder} cannot be written: ${message.replace(/^\w+: |, \w+( '.*)?$/gs, '')}.`,
      'Give --out a folder that you can write, on a disk with room.',
    )
  }
}
