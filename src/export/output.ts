// Puts a rollout in a folder. It replaces an earlier export of the same format, and nothing that a person wrote.
import { basename, join } from 'node:path'
import { nodeFiles } from '../../platforms/node/files.ts'
import { putFiles } from '../../platforms/node/staging.ts'
import { isSameContent, sha256 } from '../plan/bytes.ts'
import type { Settings } from '../policy/settings.ts'
import type { Pins } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { decode } from '../shared/text.ts'
import { parsePolicyFile } from './existing/parse.ts'
import { FORMATS, isPackage } from './formats.ts'
import { PAGE, readPage } from './page.ts'
import { type Artifact, CHECKSUMS } from './rendering.ts'
import { parseChecksums, type Rollout } from './rollout.ts'

/**
 * An earlier package or rollback file is kept, to go back to. Any other would pass for a part of the new export.
 * A plugin's subfolder keeps none: no later checksum would vouch for it, so it could not go with its plugin.
 */
const KEPT = /^carryover[^/]*\.(?:deb|rpm)$|^rollback\.(?!group-policy)/

/** A marketplace and a role are deployed whole, with whatever else lies in them. */
const WHOLE_FOLDER = /^(?:[^/]+\/)??(?:marketplace|roles\/[^/]+)(?=\/)/
/** A marketplace's own repository is never part of a push, and Finder's file does nothing. */
const HARMLESS = /^(?:[^/]+\/)?marketplace\/\.git$|\/\.DS_Store$/

export interface EarlierExport {
  /** By plugin id. */
  pins: Map<string, Pins>
  /** Of a format that holds the whole policy. */
  policy?: Settings
}

/** How a folder stands to a rollout. Paths are relative to it. */
export interface Survey {
  earlier?: EarlierExport
  /** The rollout's files that are missing or differ. */
  changed: string[]
  /** Those of them that a person wrote or edited. */
  edited: string[]
  /** The earlier export's files that must go. */
  leftovers: string[]
  /** What no export wrote, in a folder that is deployed whole. */
  strays: string[]
  /** Why machines that have the earlier export would not take this one's package, and what to do. */
  noUpgrade: string[]
}

const contentOf = async (path: string): Promise<Uint8Array | undefined> =>
  (await nodeFiles.stat(path))?.kind === 'file' ? nodeFiles.read(path) : undefined

const textOf = async (path: string): Promise<string> => decode((await contentOf(path)) ?? Buffer.of())

const refusing =
  (folder: string) =>
  (error: NodeJS.ErrnoException): never => {
    if (!error.syscall) throw error
    throw new ProblemError(
      `${folder} cannot be written: ${error.message.replace(/^\w+: |, \w+( '.*)?$/gs, '')}.`,
      'Name a folder that you can write, on a disk with room.',
    )
  }

async function earlierIn(folder: string, { format, deliveries }: Rollout): Promise<EarlierExport | undefined> {
  const page = readPage(await textOf(join(folder, PAGE)))
  if (!page) return undefined
  if (page.format !== format) {
    throw new ProblemError(`${folder} holds a "${page.format}" export.`, 'Give each format a folder of its own.')
  }
  const { pins } = page
  if (pins.size > 0 && !deliveries.some(({ enabled }) => enabled.some(({ plugin }) => pins.has(plugin.id)))) {
    throw new ProblemError(
      `${folder} holds an export of ${[...pins.keys()].join(' and ')}.`,
      'Give each plugin a folder of its own, or name them all in a rollout file.',
    )
  }
  const row = FORMATS[format]
  const bytes = row.carrier === 'whole policy' ? await contentOf(join(folder, row.policyFile)) : undefined
  // One that cannot be read was edited, which the survey reports.
  return { pins, policy: bytes && (await parsePolicyFile(bytes, folder).catch(() => undefined))?.settings }
}

/** The files of the earlier export that are as it left them. */
async function untouchedIn(folder: string, digests: Map<string, string>): Promise<Set<string>> {
  const untouched = new Set([CHECKSUMS])
  for (const [path, digest] of digests) {
    const content = await contentOf(join(folder, path))
    if (content && (await sha256(content)) === digest) untouched.add(path)
  }
  return untouched
}

const PACKAGE = /([^/]+)-(\d+)(?:_all\.deb|\.noarch\.rpm)$/

/** Only the admin knows whether the earlier package was published, so this is no refusal. */
async function noUpgradeOver(digests: Map<string, string>, { format, files }: Rollout): Promise<string[]> {
  const notes: string[] = []
  for (const { path, bytes } of isPackage(format) ? files : []) {
    const [name, nameAndVersion, revision] = PACKAGE.exec(path) ?? []
    for (const [earlierPath, digest] of name ? digests : []) {
      const [, earlierNameAndVersion, earlier] = PACKAGE.exec(earlierPath) ?? []
      if (earlierNameAndVersion !== nameAndVersion || Number(revision) > Number(earlier)) continue
      if (digest === (await sha256(bytes))) continue
      const next = Number(earlier) + 1
      notes.push(
        `${name} differs from the earlier export's package, but machines that have that one will see no upgrade. ` +
          `Export with --revision ${next}, or "revision": ${next} in a rollout file.`,
      )
    }
  }
  return notes
}

/**
 * Only a marketplace goes to machines with its modes; scripts run through sh. A run bit that the plugin gained or lost
 * also changes bytes, so one too many can be put down to the disk, as under WSL. No umask takes the owner's.
 */
const lacksRunBit = async (folder: string, { format }: Rollout, { path, mode }: Artifact): Promise<boolean> =>
  format === 'server' && (mode & 0o100 & ~((await nodeFiles.stat(join(folder, path)))?.access.mode ?? 0)) !== 0

/** What lies at or below a path, other than folders. No link is followed. */
async function entriesAt(folder: string, path: string): Promise<string[]> {
  const kind = HARMLESS.test(path) ? undefined : await nodeFiles.kindOf(join(folder, path))
  if (kind !== 'folder') return kind ? [path] : []
  const names = (await nodeFiles.list(join(folder, path)))?.sort() ?? []
  return (await Promise.all(names.map((name) => entriesAt(folder, `${path}/${name}`)))).flat()
}

async function straysIn(folder: string, { files }: Rollout, leftovers: string[]): Promise<string[]> {
  const wholeFolders = new Set(files.flatMap(({ path }) => WHOLE_FOLDER.exec(path)?.[0] ?? []))
  const found = await Promise.all([...wholeFolders].map((path) => entriesAt(folder, path)))
  // macOS may give a name back in another Unicode form.
  const known = new Set([...files.map(({ path }) => path), ...leftovers].map((path) => path.normalize()))
  return found.flat().filter((path) => !known.has(path.normalize()))
}

async function look(folder: string, rollout: Rollout): Promise<Survey> {
  const earlier = await earlierIn(folder, rollout)
  const digests = parseChecksums(earlier ? await textOf(join(folder, CHECKSUMS)) : '')
  const untouched = earlier ? await untouchedIn(folder, digests) : new Set<string>()
  const [changed, edited]: [string[], string[]] = [[], []]
  for (const file of rollout.files) {
    const { path, bytes } = file
    const content = await contentOf(join(folder, path))
    const wasOurs = untouched.delete(path)
    const isSame = isSameContent(content ?? null, bytes)
    if (!isSame || (await lacksRunBit(folder, rollout, file))) changed.push(path)
    if (!isSame && content && !wasOurs) edited.push(path)
  }
  const leftovers = [...untouched].filter((path) => !KEPT.test(path))
  const strays = await straysIn(folder, rollout, leftovers)
  return { earlier, changed, edited, leftovers, strays, noUpgrade: await noUpgradeOver(digests, rollout) }
}

export const survey = (folder: string, rollout: Rollout): Promise<Survey> =>
  look(folder, rollout).catch(refusing(folder))

export function refuseEdited(folder: string, { edited: [path], strays: [stray], noUpgrade }: Survey): void {
  if (stray !== undefined) {
    throw new ProblemError(
      `${join(folder, stray)} is no part of the export, but would be deployed with it.`,
      'Move it away, or name another folder. Nothing was written.',
    )
  }
  if (path === undefined) return
  throw new ProblemError(
    `${join(folder, path)} exists, and is not as an earlier export left it.`,
    `${noUpgrade.find((note) => note.startsWith(basename(path))) ?? 'Move it away, or name another folder.'} Nothing was written.`,
  )
}

export async function writeRollout(folder: string, { files }: Rollout, { leftovers }: Survey): Promise<void> {
  try {
    putFiles(folder, files, leftovers)
  } catch (error) {
    refusing(folder)(error as NodeJS.ErrnoException)
  }
}
