/** The files as the viewer needs them: Node's in the command and the server, the client's in the plugin. */
export interface Disk {
  /** The names of a folder's regular files, so no links; none when it is missing. */
  list(folder: string): Promise<string[]>
  /** What the name itself is: a symbolic link is `other`, wherever it leads. */
  kindOf(path: string): Promise<'file' | 'folder' | 'other' | 'missing'>
  read(path: string): Promise<string>
  /** A new file is for its owner alone. */
  write(path: string, text: string): Promise<void>
  remove(path: string): Promise<void>
}

/** The text of a regular file. A link gives undefined: a repository can ship one that leads to any of the user's files. */
export async function readOwn(disk: Disk, path: string): Promise<string | undefined> {
  return (await disk.kindOf(path)) === 'file' ? disk.read(path) : undefined
}

/** Whether a handoff folder is really there: neither it nor its parent, both of which we made, is a link. */
export async function isOwnFolder(disk: Disk, folder: string): Promise<boolean> {
  const parent = folder.slice(0, folder.lastIndexOf('/'))
  return (await disk.kindOf(folder)) === 'folder' && (await disk.kindOf(parent)) === 'folder'
}
