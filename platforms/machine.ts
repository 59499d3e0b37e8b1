export interface Stat {
  /** Of what the path leads to: links are followed. */
  kind: 'file' | 'folder' | 'other'
  size: number
  /** Owner, group and permission bits, where the machine can tell. */
  access?: { uid: number; gid: number; mode: number }
}

export interface RunOptions {
  /** Set over the inherited variables. */
  env?: Record<string, string>
  cwd?: string
  input?: string
  timeoutMs?: number
  /** A variable to point at an empty folder, which is thrown away afterwards. */
  scratchVariable?: string
}

export interface Outcome {
  code: number
  stdout: string
  stderr: string
}

/**
 * All that detection needs of a machine. Paths are spelled as that machine spells them. `read`, `list` and `stat`
 * give undefined for a path that does not exist, and reject for one that cannot be read.
 */
export interface Machine {
  read(path: string): Promise<Uint8Array | undefined>
  list(folder: string): Promise<string[] | undefined>
  stat(path: string): Promise<Stat | undefined>
  /** What a symbolic link says, or undefined for any other path. */
  linkTarget?(path: string): Promise<string | undefined>
  /** Runs a program as the real user, with no shell. Undefined when it cannot start or does not end. */
  run(command: string[], options?: RunOptions): Promise<Outcome | undefined>
  /** Parses an XML or binary property list. Without it, macOS's own `plutil` is run. */
  parsePlist?(bytes: Uint8Array): Promise<unknown>
}
