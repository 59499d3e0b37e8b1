import { type Call, type Exchange, stringIn } from '../conversation/exchange.ts'
import { tagged } from '../conversation/user-text.ts'
import type { Ledger } from './ledger.ts'

type Work = Ledger['background'][number]

function shellStartedBy({ tool, input, record, output }: Call): Work | undefined {
  const announced = tool === 'Bash' ? /^Command [^\n]{0,200}?background\w* [^\n]{0,40}?ID: (\w+)/.exec(output)?.[1] : ''
  const id = stringIn(tool === 'Monitor' ? record.taskId : record.backgroundTaskId) || announced
  if (!id) return undefined
  const path = /Output is being written to: (.+?\.output)/.exec(output)?.[1]
  return { id, kind: 'shell', what: stringIn(input.command ?? input.description), output: path }
}

/** The background shells that still run. The client lists agents itself, but no shells. */
export function shellsAfter(before: readonly Work[], exchanges: readonly Exchange[]): Work[] {
  const running = new Map(before.filter(({ kind }) => kind === 'shell').map((work) => [work.id, work]))
  for (const exchange of exchanges) {
    if (exchange.kind === 'user' && !exchange.typed) {
      for (const notice of exchange.text.split('<task-notification>').slice(1)) {
        if ((tagged(notice, 'status') ?? 'running') === 'running') continue
        for (const [, id = ''] of notice.matchAll(/<task-id>(\w+)</g)) running.delete(id)
      }
    }
    for (const call of exchange.kind === 'reply' ? exchange.calls : []) {
      const started = shellStartedBy(call)
      if (started) running.set(started.id, started)
      const isStop = ['TaskStop', 'KillShell', 'KillBash'].includes(call.tool)
      const hasEnded =
        ['TaskOutput', 'BashOutput'].includes(call.tool) &&
        /^(?:completed|failed|killed)$/.test(tagged(call.output, 'status') ?? '')
      if (isStop || hasEnded) running.delete(stringIn(call.input.task_id ?? call.input.shell_id ?? call.input.bash_id))
    }
  }
  return [...running.values()]
}
