export interface Word {
  text: string
  /** For an answer, a rejection or a short reply, what it was said to. */
  about?: string
  /** Where `text` was too long to store whole, the ref of the whole. */
  ref?: string
  /** It asked nothing, and Claude called nothing for it: it was most likely meant for later. */
  isRemark?: boolean
}

export interface Commit {
  hash: string
  subject: string
  /** The top of the working copy that it was made in, where git has said so. */
  top?: string
}

export interface FileState {
  /** With `count`, a pattern such as `/app/gen/**\/*.json`, which stands for that many files. */
  path: string
  state: 'deleted' | 'uncommitted' | 'committed' | 'not in git'
  count?: number
}

/** A command of the project's, and how it last went. */
export interface CommandRun {
  command: string
  runs: number
  /** `unknown` is for one whose exit code was hidden, as by a pipe, and whose output shows no failure. */
  outcome: 'passed' | 'failed' | 'unknown'
  error?: string
  /** Other commands were in the same call, so the error may be theirs. */
  isJoined?: boolean
  /** A file has been edited since. */
  isStale?: boolean
  ref: string
}

export interface Task {
  id: string
  text: string
  status: string
  detail?: string
}

/** What code carries over a run. It is plain JSON, and every list runs from oldest to newest. */
export interface Ledger {
  format: 1
  /** The ids of the run's handoffs, this one last. */
  handoffs: string[]
  /** When the run's first session began, in milliseconds. Git is asked for what has happened since. */
  startedAt?: number
  /** Empty where it is lost or retracted. */
  firstPrompt?: string
  /** Where it was too long to store whole, the ref of the whole. */
  firstPromptRef?: string
  words: Word[]
  pins: string[]
  /** The pins and messages that the user took back: the ref and the start of each. */
  retracted: { ref: string; text: string }[]
  /** Pasted images, each with the ref of its message. */
  images: { path: string; ref: string }[]
  /** The end of the last reply, for a short answer that comes after the handoff. */
  lastReply?: { text: string; ref: string }
  /** By the editing tools. */
  editedFiles: string[]
  /** Of the edited files, at this handoff. */
  fileStates: FileState[]
  readFiles: string[]
  /** Those of the read files that were read more than once. */
  rereadFiles: string[]
  /** Made by this run's own commands. */
  commits: Commit[]
  /** What git alone shows, and so may be someone else's. */
  otherFiles: FileState[]
  otherCommits: Commit[]
  /** The working copies that git was asked in, the project's first. */
  copies: { top: string; branch?: string }[]
  branch?: string
  references: string[]
  todos: Task[]
  tasks: Task[]
  background: { id: string; kind: 'shell' | 'agent'; what: string; output?: string; process?: string }[]
  commands: CommandRun[]
  /** Those that have finished, each with the start of its report. */
  agents: { id: string; what: string; status: string; output?: string; report: string; ref: string }[]
  /** Scheduled prompts. `endsAt` is when one fires its last, in milliseconds. */
  jobs: { id: string; when: string; prompt: string; endsAt?: number; ref: string }[]
  skills: { name: string; text: string }[]
  tools: string[]
  plan?: { path?: string; isApproved: boolean }
  goal?: string
  /** The MiniSpec and OpenSpec change folders that the run read or edited. */
  changes: string[]
  transcripts: string[]
  /** The keys of the exchanges that followed this handoff's message. The next ledger must not count them again. */
  carried: string[]
}

export const emptyLedger = (): Ledger => ({
  format: 1,
  handoffs: [],
  words: [],
  pins: [],
  retracted: [],
  images: [],
  editedFiles: [],
  fileStates: [],
  readFiles: [],
  rereadFiles: [],
  commits: [],
  otherFiles: [],
  otherCommits: [],
  copies: [],
  references: [],
  todos: [],
  tasks: [],
  background: [],
  commands: [],
  agents: [],
  jobs: [],
  skills: [],
  tools: [],
  changes: [],
  transcripts: [],
  carried: [],
})

/** Each item once, where it last stood. */
export function latestOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => unknown = (item) => item): Item[] {
  const latest = new Map<unknown, Item>()
  for (const item of items) {
    const key = keyOf(item)
    latest.delete(key)
    latest.set(key, item)
  }
  return [...latest.values()]
}

/** Recall opens the whole ledger by this ref. A mark that stands for many messages or items carries it. */
export const LEDGER_REF = 'ledger'

/** The start of a text on one line, with the ref of the whole where it is cut. */
export function startOf(text: string, length: number, ref: string): string {
  const whole = text.trim()
  const start = whole.slice(0, length).replace(/[\ud800-\udbff]$/, '')
  return `${start.replace(/\s+/g, ' ')}${start === whole ? '' : ` [… cut; ref ${ref}]`}`
}
