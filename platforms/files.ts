export interface Stat {
  /** Of what the path leads to: links are followed. */
  kind: 'file' | 'folder' | 'other'
  size: number
  modifiedAt?: number
  /** Owner, group and permission bits, where the machine can tell. */
  access?: { uid: number; gid: number; mode: number }
}

/**
 * The one way to touch a file: Node's in the command and the page server, the client's in the plugin. `read`, `list`
 * and `stat` give undefined for a path that does not exist, and reject for one that cannot be read.
 */
export interface Files {
  /** With a range, those bytes alone, or fewer where the file ends. */
  read(path: string, range?: { offset?: number; length: number }): Promise<Uint8Array | undefined>
  list(folder: string): Promise<string[] | undefined>
  stat(path: string): Promise<Stat | undefined>
  /** What the name itself is: a symbolic link is `other`, wherever it leads. */
  kindOf(path: string): Promise<Stat['kind'] | undefined>
  /** Makes the folders above it. A new file is for its owner alone. */
  write(path: string, data: string | Uint8Array): Promise<void>
  /** Writes a file only if the name is free, and says whether it was. No link is followed. */
  create(path: string, data: string | Uint8Array): Promise<boolean>
  /** Puts a file in the place of another in one step. */
  rename(from: string, to: string): Promise<void>
  /** Removes a file, a link itself or an empty folder, if it is there. */
  remove(path: string): Promise<void>
}

/** For `catch`: a path that does not exist gives undefined. */
export function unlessMissing(error: unknown): undefined {
  if (/\b(?:ENOENT|ENOTDIR)\b/.test((error as { code?: string }).code ?? String(error))) return undefined
  throw error
}
