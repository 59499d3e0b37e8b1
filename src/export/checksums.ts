import { sha256 } from '../plan/bytes.ts'
import { type Artifact, artifact } from './rendering.ts'

export const CHECKSUMS = 'SHA256SUMS'

/** The list that `sha256sum -c` reads. */
export async function checksumFile(files: Artifact[]): Promise<Artifact> {
  const lines = await Promise.all(files.map(async ({ path, bytes }) => `${await sha256(bytes)}  ${path}\n`))
  return artifact(CHECKSUMS, lines.join(''))
}

/** The digests in such a list, by path. A path that could leave the list's folder is none of ours. */
export function parseChecksums(text: string): Map<string, string> {
  const rows = [...text.matchAll(/^([\da-f]{64}) {2}([\w.][\w./-]*)\r?$/gm)]
  return new Map(rows.flatMap(([, digest = '', path = '']) => (path.split('/').includes('..') ? [] : [[path, digest]])))
}
