import type { Files } from './files.ts'

export type { Stat } from './files.ts'

export interface RunOptions {
  /** Set over the inherited variables. */
  env?: Record<string, string>
  cwd?: string
  input?: string
  timeoutMs?: number
  /** A new folder that holds these files, is named by this variable, stands in for `cwd` and is thrown away afterwards. */
  scratch?: { variable: string; files?: ReadonlyMap<string, Uint8Array | string> }
}

export interface Exit {
  code: number
  stdout: string
  stderr: string
}

/** All that detection needs of a machine. Paths are spelled as that machine spells them. */
export interface Machine extends Pick<Files, 'read' | 'list' | 'stat'> {
  /** What a symbolic link says, or undefined for any other path. */
  linkTarget?(path: string): Promise<string | undefined>
  /** Runs a program as the real user, with no shell. Undefined when it cannot start or does not end. */
  run(command: string[], options?: RunOptions): Promise<Exit | undefined>
  /** Parses an XML or binary property list. Without it, macOS's own `plutil` is run. */
  parsePlist?(bytes: Uint8Array): Promise<unknown>
}
