import { type Call, callsIn, type Exchange, isEdit, keyOf, pathOf, stringIn } from '../conversation/exchange.ts'
import type { Conversation } from '../conversation/read.ts'
import { clip } from '../tokens.ts'
import { agentsAfter, jobsAfter, shellsAfter } from './background.ts'
import { commandsAfter } from './commands.ts'
import { commitsIn, distinctCommits } from './git-output.ts'
import { type Ledger, latestOfEach } from './ledger.ts'
import { referencesIn, referencesOf } from './references.ts'
import { changesTouchedBy } from './spec-change.ts'
import { goalAfter, planAfter, tasksAfter, todosAfter } from './tasks.ts'
import { wordsAfter, wordsIn } from './words.ts'

const MOST_READS = 200
/** As much of one skill as the built-in compaction restores. */
const SKILL_TOKENS = 9600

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
  const pathsOf = (isWanted: (call: Call) => boolean): string[] =>
    succeeded.filter(isWanted).map(pathOf).filter(Boolean)
  const reads = [...before.readFiles, ...pathsOf(({ tool }) => tool === 'Read')]
  const readFiles = latestOfEach(reads).slice(-MOST_READS)
  // A command can commit and then fail at its next step.
  const commits = commitsIn(calls)

  return {
    ...before,
    ...wordsAfter(before, exchanges),
    editedFiles: latestOfEach([...before.editedFiles, ...pathsOf(isEdit)]),
    readFiles,
    rereadFiles: readFiles.filter(
      (path) => before.rereadFiles.includes(path) || reads.indexOf(path) < reads.lastIndexOf(path),
    ),
    commits: distinctCommits([...before.commits, ...commits]),
    branch: commits.at(-1)?.branch ?? before.branch,
    references: latestOfEach([
      ...before.references,
      ...wordsIn(exchanges).flatMap(({ text }) => referencesIn(text)),
      ...commits.flatMap(({ subject }) => referencesIn(subject)),
      ...succeeded.flatMap(referencesOf),
    ]),
    todos: todosAfter(before.todos, succeeded),
    tasks: tasksAfter(before.tasks, succeeded),
    background: shellsAfter(before.background, exchanges),
    commands: commandsAfter(before.commands, calls),
    agents: agentsAfter(before.agents, exchanges),
    jobs: jobsAfter(before.jobs, succeeded),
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
