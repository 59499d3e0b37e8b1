import * as v from 'valibot'

const strings = v.array(v.string())

const Word = v.object({
  text: v.string(),
  /** For an answer or a rejection, what it was said to. */
  about: v.optional(v.string()),
})

const Task = v.object({ id: v.string(), text: v.string(), status: v.string(), detail: v.optional(v.string()) })

/** Stored as `ID.ledger.json`, unmasked. Every list runs from oldest to newest. */
const Ledger = v.object({
  format: v.literal(1),
  /** The ids of the run's handoffs, this one last. */
  handoffs: strings,
  firstPrompt: v.optional(v.string()),
  words: v.array(Word),
  editedFiles: strings,
  readFiles: strings,
  commits: v.array(v.object({ hash: v.string(), subject: v.string() })),
  branch: v.optional(v.string()),
  references: strings,
  todos: v.array(Task),
  tasks: v.array(Task),
  background: v.array(
    v.object({
      id: v.string(),
      kind: v.picklist(['shell', 'agent']),
      what: v.string(),
      output: v.optional(v.string()),
    }),
  ),
  skills: v.array(v.object({ name: v.string(), text: v.string() })),
  tools: strings,
  plan: v.optional(v.object({ path: v.optional(v.string()), isApproved: v.boolean() })),
  goal: v.optional(v.string()),
  /** The MiniSpec and OpenSpec change folders that the run read or edited. */
  changes: strings,
  transcripts: strings,
  /** The keys of the exchanges that followed this handoff's message. The next ledger must not count them again. */
  carried: strings,
})

export type Word = v.InferOutput<typeof Word>
export type Task = v.InferOutput<typeof Task>
export type Ledger = v.InferOutput<typeof Ledger>

/** Throws when the text is not a ledger of a known format. */
export const parseLedger = (text: string): Ledger => v.parse(Ledger, JSON.parse(text))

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
