// What sh and PowerShell scripts share: how a file travels in them, and how large they may be.
import { gzipSync } from 'node:zlib'
import { ProblemError } from '../../shared/problem.ts'
import type { Artifact } from '../rendering.ts'

const SYSTEM_BYTE = 9
const UNKNOWN_SYSTEM = 255

/** Intune takes scripts of "less than 200 KB". This is the smaller reading of that. */
const MAX_SCRIPT_BYTES = 200_000

/** Bytes as lines of base64, gzipped first. */
export function pack(bytes: Uint8Array): string {
  const zipped = gzipSync(bytes, { level: 9 })
  // The header names the system that made it, which must not change the export.
  zipped[SYSTEM_BYTE] = UNKNOWN_SYSTEM
  return zipped.toString('base64').replace(/.{120}(?=.)/g, '$&\n')
}

export function withinLimit(script: Artifact): Artifact {
  if (script.bytes.length < MAX_SCRIPT_BYTES) return script
  throw new ProblemError(
    `${script.path} would be ${script.bytes.length} bytes, and Intune takes only scripts below ${MAX_SCRIPT_BYTES}.`,
    'Make the plugin or its pinned options smaller, or export "deb", "rpm", "ansible" or "server", which have no such limit.',
  )
}

export const indented = (lines: string, spaces: number): string => lines.replace(/^(?=.)/gm, ' '.repeat(spaces))
