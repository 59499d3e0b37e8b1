// The user's folders and files, as the client gives them to a plugin.
import type { EngineInterface, FsBytes, FsStat } from 'claude-code'
import { type Files, type Stat, unlessMissing } from '../../../platforms/files.ts'
import { absolute } from '../../handoff/paths.ts'
import type { Options } from '../../product/options.ts'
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

/** One call reads or writes at most 4 MiB. */
export function clientFiles($: EngineInterface): Files {
  return {
    ...clientReader($),
    kindOf: (path) => $.fs.stat(path).then((stat) => (stat.isLink ? 'other' : kindOf(stat)), unlessMissing),
    write: (path, data) => $.fs.write(path, contentOf(data)),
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
    const stat = await $.fs.stat(path).catch(() => undefined)
    const text = change(stat?.kind === 'file' && stat.size <= mostBytes ? await $.fs.read(path) : '')
    if ((await $.fs.write(path, text, { ifVersion: stat?.version ?? 0 })).isSet) return
  }
}

/** A text file as people save it, with plain line ends. */
export async function readText($: EngineInterface, path: string, mostBytes: number): Promise<string> {
  const { base64 } = await $.fs.read(path, { as: 'bytes', length: mostBytes + 1 })
  const bytes = Uint8Array.fromBase64(base64)
  if (bytes.length > mostBytes) throw new Error(`it is over ${mostBytes / 1024} KiB`)
  return decode(bytes).replace(/\r\n?/g, '\n')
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
