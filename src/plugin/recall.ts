import type { EngineInterface } from 'claude-code'
import type { OpenFile } from '../recall/transcript.ts'

/** A file that is read in pieces; undefined where there is none. */
export async function openFile($: EngineInterface, path: string): Promise<OpenFile | undefined> {
  const stat = await $.fs.stat(path).catch(() => undefined)
  if (stat?.kind !== 'file') return undefined
  return {
    size: stat.size,
    read: async (offset, length) =>
      Uint8Array.fromBase64((await $.fs.read(path, { as: 'bytes', offset, length })).base64),
  }
}
