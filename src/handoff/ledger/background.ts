// Work that goes on beside the conversation: shells, agents and scheduled jobs.
import { type Call, type Exchange, stringIn } from '../conversation/exchange.ts'
import { tagged } from '../conversation/user-text.ts'
import { refOfCall, refOfText } from '../ref.ts'
import { type Ledger, latestOfEach, startOf } from './ledger.ts'

type Running = Ledger['background'][number]

/** The client's notices that a shell or an agent has ended. */
const noticesIn = (exchange: Exchange): string[] =>
  (exchange.kind === 'user' && !exchange.typed ? exchange.text.split('<task-notification>').slice(1) : []).filter(
    (notice) => (tagged(notice, 'status') ?? 'running') !== 'running',
  )

function shellStartedBy({ tool, input, record, output }: Call): Running | undefined {
  const announced = tool === 'Bash' ? /^Command [^\n]{0,200}?background\w* [^\n]{0,40}?ID: (\w+)/.exec(output)?.[1] : ''
  const id = stringIn(tool === 'Monitor' ? record.taskId : record.backgroundTaskId) || announced
  if (!id) return undefined
  const path = /Output is being written to: (.{1,1000}?\.output)/.exec(output)?.[1]
  return { id, kind: 'shell', what: stringIn(input.command ?? input.description), output: path }
}

/** The background shells that still run. The client lists agents itself, but no shells. */
export function shellsAfter(before: readonly Running[], exchanges: readonly Exchange[]): Running[] {
  const running = new Map(before.filter(({ kind }) => kind === 'shell').map((work) => [work.id, work]))
  for (const exchange of exchanges) {
    for (const notice of noticesIn(exchange)) {
      for (const [, id = ''] of notice.matchAll(/<task-id>(\w+)</g)) running.delete(id)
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

const REPORT_CHARACTERS = 400
const PROMPT_CHARACTERS = 200
const MOST_AGENTS = 50
/** What the client puts before a report. */
const PREFACE = /^[\s\S]{0,2000}?^\[Subagent hand-back\].*\s*/m
const WAKEUP = 'wakeup'

/** The agents that an exchange shows to have finished: in a notice, or in the result of a call that waited for one. */
function finishedIn(exchange: Exchange): Ledger['agents'] {
  const reported = (text: string, ref: string) => ({
    report: startOf(text.replace(PREFACE, ''), REPORT_CHARACTERS, ref),
    ref,
  })
  if (exchange.kind === 'reply') {
    return exchange.calls.flatMap(({ id, tool, input, output, record, isError }) => {
      if (!/^(?:Agent|Task)$/.test(tool) || isError || /^(?:Async agent launched|Spawned)/.test(output)) return []
      const agent = stringIn(record.agentId) || /^agentId: (\w+)/m.exec(output)?.[1] || id
      return { id: agent, what: stringIn(input.description), status: 'completed', ...reported(output, refOfCall(id)) }
    })
  }
  return noticesIn(exchange).flatMap((notice) => {
    const [id = '', status = '', summary = ''] = ['task-id', 'status', 'summary'].map((tag) => tagged(notice, tag))
    const what = /^Agent "(.*)"/.exec(summary)?.[1]
    if (what === undefined) return []
    const report = tagged(notice, 'result') ?? summary
    return { id, what, status, output: tagged(notice, 'output-file'), ...reported(report, refOfText(exchange.text)) }
  })
}

export const agentsAfter = (before: Ledger['agents'], exchanges: readonly Exchange[]): Ledger['agents'] =>
  latestOfEach([...before, ...exchanges.flatMap(finishedIn)], ({ id }) => id).slice(-MOST_AGENTS)

/** The jobs that the calls scheduled and did not cancel. Nothing in a conversation says that one has fired. */
export function jobsAfter(before: Ledger['jobs'], succeeded: readonly Call[]): Ledger['jobs'] {
  const jobs = new Map(before.map((job) => [job.id, job]))
  for (const { id: callId, tool, input, output, record } of succeeded) {
    if (tool === 'CronDelete') jobs.delete(stringIn(input.id))
    if (tool === 'ScheduleWakeup' || record.endedLoopWakeup) jobs.delete(WAKEUP)
    if ((tool !== 'CronCreate' && tool !== 'ScheduleWakeup') || input.stop) continue
    const id = tool === 'CronCreate' ? stringIn(record.id) || /(?:job|task) (\w+)/.exec(output)?.[1] : WAKEUP
    const isOnce = id === WAKEUP || input.recurring === false
    const next = Number(record.nextFireAt ?? record.scheduledFor)
    const endsAt = (isOnce ? next : next + (Number(record.maxAgeMs) || Number.NaN)) || undefined
    const when = isOnce
      ? `once, at ${endsAt ? new Date(endsAt).toISOString() : (input.cron ?? 'a set time')}`
      : input.cron
    const ref = refOfCall(callId)
    if (id)
      jobs.set(id, {
        id,
        when: String(when),
        prompt: startOf(stringIn(input.prompt), PROMPT_CHARACTERS, ref),
        endsAt,
        ref,
      })
  }
  return [...jobs.values()]
}
