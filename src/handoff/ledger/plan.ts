import { type Call, type Exchange, stringIn } from '../conversation/exchange.ts'
import type { Ledger } from './ledger.ts'

export function planAfter(before: Ledger['plan'], calls: readonly Call[], announcedPath?: string): Ledger['plan'] {
  const last = calls.findLast(({ tool }) => tool === 'EnterPlanMode' || tool === 'ExitPlanMode')
  const path = stringIn(last?.record.filePath) || announcedPath || before?.path
  if (!last && !path) return before
  return { path, isApproved: last ? last.tool === 'ExitPlanMode' && !last.isError : (before?.isApproved ?? false) }
}

/** The goal as the user last set or cleared it. Only the transcript file says whether it has been met. */
export function goalAfter(before: string | undefined, exchanges: readonly Exchange[]): string | undefined {
  const typed = exchanges
    .flatMap((turn) => (turn.kind === 'user' && turn.typed?.match(/^\/goal ([\s\S]+)/)?.[1]) || [])
    .at(-1)
  return /^(?:clear|stop|off|reset|none|cancel)$/i.test(typed ?? '') ? undefined : (typed ?? before)
}
