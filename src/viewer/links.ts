// What the plugin, the status line and the page server agree on.
import { stateFolder } from '../store/paths.ts'

/** Holds the `ServerState` of the server at a URL's `host`. */
export const serverFile = (configFolder: string, host: string): string =>
  `${stateFolder(configFolder)}/viewer/${host.replace(/[^\w.-]/g, '_')}.json`

/** Written by a server once it listens. The file's own time is when it was last wanted, by a conversation or a reader. */
export interface ServerState {
  format: 1
  /** The newest format of handoffs that it can serve; absent for 1. */
  serves?: number
  /** Absent once the server has ended. */
  pid?: number
  /** Lets the server prove that it, and no other program, holds the port. */
  key: string
}

/** What the server's launcher prints: where pages are served, or why they are not, as the end of a sentence. */
export type Launch = { origin: string } | { failure: string }

/** 128 random bits, in 22 characters. */
export const newToken = (): string =>
  btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .slice(0, 22)

export const isServed = (link: string): boolean => link.startsWith('http://')
