import type { EngineInterface } from 'claude-code'
import { decode } from '../shared/decode.ts'

/** A text file as people save it, with plain line ends. */
export async function readText($: EngineInterface, path: string, mostBytes: number): Promise<string> {
  const { base64 } = await $.fs.read(path, { as: 'bytes', length: mostBytes + 1 })
  const bytes = Uint8Array.fromBase64(base64)
  if (bytes.length > mostBytes) throw new Error(`it is over ${mostBytes / 1024} KiB`)
  return decode(bytes).replace(/\r\n?/g, '\n')
}
