import { ProblemError } from '../../shared/problem.ts'
import { type Artifact, artifact } from '../rendering.ts'

/** Intune takes scripts of "less than 200 KB". This is the smaller reading of that. */
export const MAX_SCRIPT_BYTES = 200_000

export function scriptFile(path: string, text: string, mode?: number): Artifact {
  const file = artifact(path, text, mode)
  if (file.bytes.length < MAX_SCRIPT_BYTES) return file
  throw new ProblemError(
    `${path} would be ${file.bytes.length} bytes, and Intune takes only scripts below ${MAX_SCRIPT_BYTES}.`,
    'Shorten any long --option value. If there is none, the plugin has outgrown this format: please report it.',
  )
}
