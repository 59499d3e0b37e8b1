// What the agent is to do: its tasks, its plan and its goal.
import { type Call, type Exchange, recordIn, stringIn, typedIn } from '../conversation/exchange.ts'
import type { Ledger, Task } from './ledger.ts'

const isOpen = ({ status }: Task): boolean => status !== 'completed' && status !== 'deleted'

/** The open items of the latest TodoWrite, which replaces the whole list each time. */
export function todosAfter(todos: Task[], calls: readonly Call[]): Task[] {
  const written = calls.findLast((call) => call.tool === 'TodoWrite' && Array.isArray(call.input.todos))?.input.todos
  if (!Array.isArray(written)) return todos
  return written
    .map(recordIn)
    .map((todo) => ({ id: '', text: stringIn(todo.content), status: stringIn(todo.status) }))
    .filter(isOpen)
}

/** The open tasks after the Task tools' calls. */
export function tasksAfter(tasks: readonly Task[], calls: readonly Call[]): Task[] {
  // Tasks from before a clear stand until the new session has made a list of its own.
  const hasOwnList = calls.some(({ tool }) => tool === 'TaskCreate')
  const byId = new Map(tasks.filter(({ id }) => id || !hasOwnList).map((task) => [task.id || task.text, task]))
  for (const { tool, input, output, record } of calls) {
    if (!/^Task(?:Create|Update)$/.test(tool)) continue
    if (record.success === false) continue
    const id = String(input.taskId ?? recordIn(record.task).id ?? /#(\w+)/.exec(output)?.[1] ?? '')
    const before = tool === 'TaskUpdate' ? byId.get(id) : undefined
    byId.set(id, {
      id,
      text: stringIn(input.subject) || before?.text || '(see TaskGet)',
      status: stringIn(input.status) || before?.status || 'pending',
      detail: stringIn(input.description) || before?.detail,
    })
  }
  return [...byId.values()].filter(isOpen)
}

/** A clear empties the client's task list and its numbers start again. */
export const unnumbered = (tasks: readonly Task[]): Task[] => tasks.map((task) => ({ ...task, id: '' }))

export function planAfter(before: Ledger['plan'], calls: readonly Call[], announcedPath?: string): Ledger['plan'] {
  const last = calls.findLast(({ tool }) => /^(?:Enter|Exit)PlanMode$/.test(tool))
  const path = stringIn(last?.record.filePath) || announcedPath || before?.path
  if (!last && !path) return before
  return { path, isApproved: last ? last.tool === 'ExitPlanMode' && !last.isError : (before?.isApproved ?? false) }
}

/** The goal as the user last set or cleared it. Only the transcript file says whether it has been met. */
export function goalAfter(before: string | undefined, exchanges: readonly Exchange[]): string | undefined {
  const typed = exchanges.flatMap((turn) => typedIn(turn).match(/^\/goal ([\s\S]+)/)?.[1] ?? []).at(-1)
  return /^(?:clear|stop|off|reset|none|cancel)$/i.test(typed ?? '') ? undefined : (typed ?? before)
}
