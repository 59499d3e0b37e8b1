/** What a file is to us. Others write `settings` and the client's `cache` too, so those are guarded and diffed. */
export type Role = 'plugin' | 'settings' | 'backup' | 'receipt' | 'script' | 'cache'

/** A file's content, or null for no file. */
export type Content = Uint8Array | null

export interface FileChange {
  kind: 'file'
  role: Role
  /** Relative to the plan's folder, with forward slashes. */
  path: string
  /** What the plan was made from. Left out where the machine is not known, as in an export. */
  before?: Content
  after: Content
  /** The file whose owner and mode this one takes. A settings file keeps its own. */
  like?: string
  /** Mode 755 in place of 644. */
  isExecutable?: boolean
}

export interface FolderChange {
  /**
   * `reclaim` removes the folder unless root alone can write all of it and everyone can read it.
   * `clear` removes it with all that it holds. `prune` removes it if it is empty.
   */
  kind: 'reclaim' | 'clear' | 'prune'
  /** Relative to the plan's folder; `.` is that folder. */
  path: string
  /** Where the machine is not known: `reclaim` also removes a folder that holds a file besides these. */
  keeps?: string[]
}

export type Change = FileChange | FolderChange

/** Changes below one folder, in an order that leaves Claude Code working wherever they stop. */
export interface Plan {
  scope: 'user' | 'managed'
  /** The user's config folder, or the managed folder. */
  folder: string
  changes: Change[]
}

export const fileChanges = (plan: Plan): FileChange[] => plan.changes.filter((change) => change.kind === 'file')

export const isShared = ({ role }: FileChange): boolean => role === 'settings' || role === 'cache'
