import { type Call, callsIn, type Exchange, keyOf, pathOf, stringIn } from '../conversation/exchange.ts'
import type { Conversation } from '../conversation/read.ts'
import { clip } from '../tokens.ts'
import { shellsAfter } from './background.ts'
import { commitsIn, distinctCommits } from './commits.ts'
import { type Ledger, latestOfEach } from './ledger.ts'
import { goalAfter, planAfter } from './plan.ts'
import { referencesIn, referencesOf } from './references.ts'
import { changesTouchedBy } from './spec-change.ts'
import { tasksAfter, todosAfter } from './tasks.ts'
import { storable, wordsIn } from './words.ts'

const EDITING_TOOLS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit'])
const RECENT_READS = 8
/** As much of one skill as the built-in compaction restores. */
const SKILL_TOKENS = 6000
const FIRST_PROMPT_TOKENS = 100_000

/** The exchanges that the ledger has not counted: those after the last handoff and the tail that it carried. */
function uncounted(exchanges: readonly Exchange[], carried: readonly string[]): readonly Exchange[] {
  const start = exchanges.findLastIndex((exchange) => exchange.kind === 'recap' && exchange.reference) + 1
  const known = new Set(carried)
  const firstNew = exchanges.findIndex((exchange, index) => index >= start && !known.delete(keyOf(exchange)))
  // What stands before a handoff that the user pasted is new too.
  return [...exchanges.slice(0, start), ...(firstNew < 0 ? [] : exchanges.slice(firstNew))]
}

function toolsLoadedBy({ tool, input, record }: Call): string[] {
  if (tool !== 'ToolSearch') return []
  if (Array.isArray(record.matches)) return record.matches.map(String)
  return /^select:(.+)/.exec(stringIn(input.query))?.[1]?.split(/, ?/) ?? []
}

/** The ledger with everything that the conversation adds to it. */
export function extendLedger(before: Ledger, conversation: Conversation): Ledger {
  const exchanges = uncounted(conversation.exchanges, before.carried)
  const calls = callsIn(exchanges)
  const succeeded = calls.filter((call) => !call.isError)
  const pathsOf = (isWanted: (tool: string) => boolean): string[] =>
    succeeded.flatMap((call) => (isWanted(call.tool) && pathOf(call)) || [])
  const words = wordsIn(exchanges)
  // A command can commit and then fail at its next step.
  const commits = commitsIn(calls)
  const request = exchanges.find((exchange) => exchange.kind === 'user' && exchange.isRequest)
  // After a compaction that we never saw, the first prompt is gone, and no later one may pass for it.
  const isLost = exchanges[0]?.kind === 'recap'
  const firstPrompt = before.firstPrompt ?? (isLost ? '' : request?.kind === 'user' ? request.typed : undefined)

  return {
    ...before,
    firstPrompt: firstPrompt && clip(firstPrompt, FIRST_PROMPT_TOKENS),
    words: storable([...before.words, ...words.filter(({ text, about }) => about || text !== firstPrompt)]),
    editedFiles: latestOfEach([...before.editedFiles, ...pathsOf((tool) => EDITING_TOOLS.has(tool))]),
    readFiles: latestOfEach([...before.readFiles, ...pathsOf((tool) => tool === 'Read')]).slice(-RECENT_READS),
    commits: distinctCommits([...before.commits, ...commits]),
    branch: commits.at(-1)?.branch ?? before.branch,
    references: latestOfEach([
      ...before.references,
      ...words.flatMap(({ text }) => referencesIn(text)),
      ...commits.flatMap(({ subject }) => referencesIn(subject)),
      ...succeeded.flatMap(referencesOf),
    ]),
    todos: todosAfter(before.todos, succeeded),
    tasks: tasksAfter(before.tasks, succeeded),
    background: shellsAfter(before.background, exchanges),
    skills: latestOfEach(
      [...before.skills, ...conversation.skills.map(({ name, text }) => ({ name, text: clip(text, SKILL_TOKENS) }))],
      ({ name }) => name,
    ),
    tools: latestOfEach([...before.tools, ...succeeded.flatMap(toolsLoadedBy)]),
    plan: planAfter(before.plan, calls, conversation.planPath),
    goal: goalAfter(before.goal, exchanges),
    changes: latestOfEach([...before.changes, ...succeeded.flatMap(changesTouchedBy)]),
  }
}
