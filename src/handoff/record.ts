/** Who wrote the brief. `facts` and `built-in` mean that no brief was written. */
export type Writer = 'draft' | 'fork' | 'haiku' | 'facts' | 'built-in'

/**
 * What is known about one handoff besides its text, stored as `ID.json` in the project's private folder.
 * It is small and its text is masked, so lists and pages are made from it.
 */
export interface HandoffRecord {
  format: 1
  /** `handoff-20270102T093000Z`, with `-2`, `-3` and so on after it when that second is taken. */
  id: string
  createdAt: string
  /** The ids of the run's earlier handoffs, oldest first. A run goes on across clears and resumes. */
  earlier: string[]
  mode: 'in-place' | 'fresh-session'
  writer: Writer
  /** One line. */
  goal: string
  threshold: number
  tokensBefore: Size
  /** An estimate until the first reply after the handoff has measured it. */
  tokensAfter: Size
  /** The context's measured size at requests since the previous handoff, thinned to at most 100 values. */
  growth: number[]
  /** The folder that holds `ID.md` and `ID.html`. */
  folder: string
  /** The MiniSpec or OpenSpec change's `handoff.md`, where there is one. It is the project's file: never delete it. */
  changeFile?: string
}

export interface Size {
  tokens: number
  isEstimate: boolean
}

/** Ties a conversation to the handoff that it came from; stored under the session's id. */
export interface SessionPointer {
  format: 1
  /** The path of the handoff's record. */
  record: string
  /** Where to read the handoff: a served page, or a `file:` URL. */
  link?: string
}
