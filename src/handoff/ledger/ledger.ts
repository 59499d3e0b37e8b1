export interface Word {
  text: string
  /** For an answer or a rejection, what it was said to. */
  about?: string
}

export interface Task {
  id: string
  text: string
  status: string
  detail?: string
}

/** Stored as `ID.ledger.json`, unmasked. Every list runs from oldest to newest. */
export interface Ledger {
  format: 1
  /** The ids of the run's handoffs, this one last. */
  handoffs: string[]
  firstPrompt?: string
  words: Word[]
  editedFiles: string[]
  readFiles: string[]
  commits: { hash: string; subject: string }[]
  branch?: string
  references: string[]
  todos: Task[]
  tasks: Task[]
  background: { id: string; kind: 'shell' | 'agent'; what: string; output?: string; process?: string }[]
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

/** Throws when the text is not a ledger of a known format. */
export function parseLedger(text: string): Ledger {
  const stored = JSON.parse(text)
  const lists = Object.entries(emptyLedger()).filter(([, value]) => Array.isArray(value))
  if (stored?.format === 1 && lists.every(([name]) => Array.isArray(stored[name]))) return stored
  throw new Error('it is not a ledger of format 1')
}

export const emptyLedger = (): Ledger => ({
  format: 1,
  handoffs: [],
  words: [],
  editedFiles: [],
  readFiles: [],
  commits: [],
  references: [],
  todos: [],
  tasks: [],
  background: [],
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
