// The user's folders and files, as the client gives them to a plugin.

import type { EngineInterface, FsBytes, FsEntry, FsStat } from 'claude-code'
import { type Files, type Stat, unlessMissing } from '../../../platforms/files.ts'
import { absolute } from '../../handoff/paths.ts'
import type { Options } from '../../product/options.ts'
import { ignore } from '../../shared/problem.ts'
import { decode } from '../../shared/text.ts'
import type { Store } from '../../store/paths.ts'

const kindOf = ({ kind }: FsStat): Stat['kind'] => (kind === 'dir' ? 'folder' : kind)

const contentOf = (data: string | Uint8Array): string | FsBytes =>
  typeof data === 'string' ? data : { base64: data.toBase64() }

/** Apart, so that a module which only reads is not listed as one that writes. */
export function clientReader($: EngineInterface): Pick<Files, 'read' | 'list' | 'stat'> {
  return {
    read: (path, range) =>
      $.fs.read(path, { as: 'bytes', ...range }).then(({ base64 }) => Uint8Array.fromBase64(base64), unlessMissing),
    list: (folder) => $.fs.list(folder).then((entries) => entries.map(({ name }) => name), unlessMissing),
    stat: (path) => $.fs.stat(path).then((stat) => ({ kind: kindOf(stat), size: stat.size }), unlessMissing),
  }
}

export function writeFile($: EngineInterface, path: string, data: string | Uint8Array): Promise<void> {
  return $.fs.write(path, contentOf(data))
}

/** Undefined also for what cannot be read. */
export function lookAt($: EngineInterface, path: string, options?: { resolve: true }): Promise<FsStat | undefined> {
  return $.fs.stat(path, options).catch(ignore)
}

/** None for a folder that cannot be read. */
export function entriesOf($: EngineInterface, folder: string): Promise<FsEntry[]> {
  return $.fs.list(folder).catch(() => [])
}

/** One call reads or writes at most 4 MiB. */
export function clientFiles($: EngineInterface): Files {
  return {
    ...clientReader($),
    kindOf: (path) => $.fs.stat(path).then((stat) => (stat.isLink ? 'other' : kindOf(stat)), unlessMissing),
    write: (path, data) => writeFile($, path, data),
    create: (path, data) => $.fs.write(path, contentOf(data), { ifVersion: 0 }).then(({ isSet }) => isSet),
    rename: (from, to) => $.fs.rename(from, to),
    remove: (path) => $.fs.remove(path).catch(unlessMissing),
  }
}

export interface Where {
  configFolder: string
  options: Options
}

export function storeOf($: EngineInterface, { configFolder }: Where): Store {
  return { files: clientFiles($), configFolder }
}

const WRITE_TRIES = 5

/** Changes a file that other sessions write too. One that is larger than `mostBytes` counts as empty. */
export async function updateFile(
  $: EngineInterface,
  path: string,
  mostBytes: number,
  change: (text: string) => string,
): Promise<void> {
  for (let tries = 0; tries < WRITE_TRIES; tries++) {
    const stat = await lookAt($, path)
    const text = change(stat?.kind === 'file' && stat.size <= mostBytes ? await $.fs.read(path) : '')
    if ((await $.fs.write(path, text, { ifVersion: stat?.version ?? 0 })).isSet) return
  }
}

/** A text file as people save it, with plain line ends. */
export async function readText($: EngineInterface, path: string, mostBytes = 2 ** 20): Promise<string> {
  const { base64 } = await $.fs.read(path, { as: 'bytes', length: mostBytes + 1 })
  const bytes = Uint8Array.fromBase64(base64)
  if (bytes.length > mostBytes) throw new Error(`it is over ${mostBytes / 1024} KiB`)
  return decode(bytes).replace(/\r\n?/g, '\n')
}

const PIECE_BYTES = 2 * 1024 * 1024
const OVERLAP_BYTES = 1000

/** The last capture of a pattern in a transcript. One with quotes matches only the client's own rows: in what was said they are escaped. */
export async function lastRecorded(
  $: EngineInterface,
  transcript: string,
  pattern: RegExp,
): Promise<string | undefined> {
  const size = (await lookAt($, transcript))?.size ?? 0
  for (let end = size; end > 0; end -= PIECE_BYTES) {
    const offset = Math.max(0, end - PIECE_BYTES)
    const piece = await $.fs.read(transcript, { offset, length: end - offset + OVERLAP_BYTES })
    const found = [...piece.matchAll(pattern)].at(-1)?.[1]
    if (found) return found
  }
  return undefined
}

export async function homeFolder($: EngineInterface): Promise<string> {
  // Windows sets the first, and goes by it even where a shell has set the second.
  const [profile, home] = await Promise.all([$.env.get('USERPROFILE'), $.env.get('HOME')])
  return (profile && /^[a-z]:\\/i.test(profile) ? profile : home) ?? ''
}

export async function findConfigFolder($: EngineInterface): Promise<string> {
  const chosen = await $.env.get('CLAUDE_CONFIG_DIR')
  if (!chosen) return `${await homeFolder($)}/.claude`
  return absolute(chosen, await $.session.root()).replace(/(?<=.)[\\/]+$/, '')
}

/** A path as a person gives it: from `~`, from `base`, or whole. */
export async function pathFrom($: EngineInterface, path: string, base: string): Promise<string> {
  return /^~[\\/]/.test(path) ? (await homeFolder($)) + path.slice(1) : absolute(path, base)
}
