import { type Call, type Exchange, stringIn } from '../exchange.ts'
import { tagged } from '../user-text.ts'
import type { Ledger } from './ledger.ts'

export function planAfter(before: Ledger['plan'], calls: readonly Call[], announcedPath?: string): Ledger['plan'] {
  const last = calls.findLast(({ tool }) => tool === 'EnterPlanMode' || tool === 'ExitPlanMode')
  const path = stringIn(last?.record.filePath) || announcedPath || before?.path
  if (!last && !path) return before
  return { path, isApproved: last ? last.tool === 'ExitPlanMode' && !last.isError : (before?.isApproved ?? false) }
}

/** The goal as the user last set or cleared it. Only the transcript file says whether it has been met. */
export function goalAfter(before: string | undefined, exchanges: readonly Exchange[]): string | undefined {
  let goal = before
  for (const { kind, text } of exchanges) {
    const said =
      kind === 'user' && text.startsWith('<local-command-stdout>') ? tagged(text, 'local-command-stdout') : ''
    if (said?.startsWith('Goal set: ')) goal = said.slice('Goal set: '.length)
    if (said?.startsWith('Goal cleared')) goal = undefined
  }
  return goal
}
