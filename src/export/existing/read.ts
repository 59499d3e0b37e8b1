import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { MAX_SETTINGS_BYTES } from '../../policy/parse.ts'
import { ProblemError } from '../../shared/problem.ts'
import { parseExisting } from './parse.ts'
import type { ExistingPolicy } from './policy.ts'

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
}

async function load(path: string): Promise<{ bytes: Uint8Array; mode: number }> {
  try {
    // One byte past the limit is enough to refuse it, and a pipe has no size to ask for.
    const bytes = await buffer(createReadStream(path, { end: MAX_SETTINGS_BYTES }))
    return { bytes, mode: ((await stat(path)).mode & 0o044) === 0o044 ? 0o644 : 0o600 }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException
    throw new ProblemError(
      `${path} cannot be read: ${REASONS[code] ?? message}.`,
      "Give --merge the file that holds the fleet's policy.",
    )
  }
}

/** The policy in the file that `--merge` names. */
export async function readExisting(path: string): Promise<ExistingPolicy> {
  const { bytes, mode } = await load(path)
  if (bytes.length > MAX_SETTINGS_BYTES) {
    throw new ProblemError(
      `${path} is larger than ${MAX_SETTINGS_BYTES / 2 ** 20} MiB, the most that a policy may be.`,
      "Give --merge a file with Claude Code's policy alone.",
    )
  }
  return { path, mode, ...(await parseExisting(bytes, path)) }
}
