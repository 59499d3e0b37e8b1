import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

/** The client versions under test, newest first, and the folder that holds each one's `claude`. */
export const CLIENTS = {
  '2.1.358': resolve(`node_modules/@anthropic-ai/claude-code-linux-${process.arch}`),
  '2.1.337': resolve(`node_modules/claude-code-oldest-linux-${process.arch}`),
}

export type ClientVersion = keyof typeof CLIENTS

export const VERSIONS = Object.keys(CLIENTS) as ClientVersion[]

/** Only real root can give the sandbox two users; anyone else is one user under two names. */
export const hasTwoUsers = process.getuid?.() === 0

/** What keeps the sandbox from running here, with what to install. */
export function sandboxLack(): string | undefined {
  if (process.platform !== 'linux') return 'They need Linux with bubblewrap.'
  if (
    spawnSync('bwrap', ['--unshare-net', '--unshare-pid', '--ro-bind', '/', '/', '--proc', '/proc', 'true']).status !==
    0
  ) {
    return 'Install bubblewrap (apt-get install bubblewrap) and allow user namespaces.'
  }
  return Object.values(CLIENTS).every((folder) => existsSync(`${folder}/claude`)) ? undefined : 'Run npm ci.'
}

export const isOnPath = (program: string): boolean => spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0
