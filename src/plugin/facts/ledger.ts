// The ledger as it stands now: the previous one, the conversation, and what only the client, git and the disk know.
import type { EngineInterface } from 'claude-code'
import { callsIn, type Exchange, hasRecap } from '../../handoff/conversation/exchange.ts'
import type { Conversation } from '../../handoff/conversation/read.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import { extendLedger } from '../../handoff/ledger/extend.ts'
import { copyOf, moved } from '../../handoff/ledger/files.ts'
import { emptyLedger, type Ledger, latestOfEach } from '../../handoff/ledger/ledger.ts'
import { needsTranscript, withRemoved } from '../../handoff/ledger/removed.ts'
import type { Saved } from '../../store/handoffs.ts'
import { projectsAt } from '../../store/listing.ts'
import { projectName } from '../../store/paths.ts'
import { lastRecorded } from '../client/files.ts'
import { handoffOfSession, loadHandoff, recordedIn, storeOf, type Where } from '../store/keep.ts'
import { gitFacts, withGit } from './git.ts'

/** The client ends a goal without a word in the conversation. Only the transcript's file records it. */
const GOAL_STATUS = /"type":"goal_status","met":(true|false)/g

/** A shell ends with the process that started it, and after a handoff and a resume nothing in the conversation says so. */
async function ofThisProcess($: EngineInterface, shells: Ledger['background']): Promise<Ledger['background']> {
  if (shells.length === 0) return shells
  // A container uses the same process id each time. A variable outlasts a reload, but a nested client inherits it.
  const mark = (await $.env.get('CARRYOVER_PROCESS')) ?? `${Date.now()}`
  await $.env.set('CARRYOVER_PROCESS', mark)
  const process = `${(await $.process.hookEnv()).CLAUDE_PID} ${mark}`
  return shells.filter((shell) => (shell.process ?? process) === process).map((shell) => ({ ...shell, process }))
}

/** Git is asked while the conversation and the handoff that it continues are still being read. */
export async function ledgerNow(
  $: EngineInterface,
  where: Where,
  root: string,
  startedAt: number,
  found: Promise<[Conversation, previous: Saved | undefined, Handoff['source']]>,
): Promise<Ledger> {
  const shell = $.session.cwd()
  const asking = gitFacts($, root, Promise.all([shell]), startedAt).catch(() => [])
  const [[conversation, previous, { transcript = '', row }], cwd, agents] = await Promise.all([
    found,
    shell,
    $.agent.list(),
  ])
  const before = previous?.handoff.ledger ?? emptyLedger()
  const counted = previous?.isPartial ? undefined : previous?.reference
  const live = conversation.exchanges
  const recorded = needsTranscript(live, counted) && (await recordedIn($, transcript, row))
  const exchanges = recorded ? withRemoved(live, recorded, counted) : live
  // A clear ends the goal, so nothing would ever say that it was met. Its words stay among the user's.
  const goal = previous?.handoff.mode === 'in-place' ? before.goal : undefined
  const old = previous?.handoff.setting.root
  const isRenamed = old && old !== root && (await projectsAt(storeOf($, where), root)).includes(projectName(old))
  let extended = extendLedger({ ...before, goal }, { ...conversation, exchanges })
  if (isRenamed) extended = moved(extended, old, root)

  // An earlier session of the run, or a working copy that the shell has left since, takes a second look.
  const since = Math.min(before.startedAt ?? startedAt, startedAt)
  const tops = [
    ...before.otherCommits.map(({ top }) => top),
    ...before.otherFiles.map(({ path }) => copyOf(before.copies, path)?.top),
  ]
  const first = await asking
  const left = tops.flatMap((top) => (top && !first.some((copy) => copy.top === top) ? top : []))
  const copies = since < startedAt || left.length > 0 ? await gitFacts($, root, [cwd, ...left], since) : first

  const [ledger, shells, met] = await Promise.all([
    withGit($, extended, copies, { root, since, calls: callsIn(exchanges), ignoreFiles: where.options.ignoreFiles }),
    ofThisProcess($, extended.background),
    extended.goal && lastRecorded($, transcript, GOAL_STATUS),
  ])
  const running = agents.filter(({ parentId, taskStatus }) => !parentId && ['pending', 'running'].includes(taskStatus))
  return {
    ...ledger,
    startedAt: since,
    branch: (copyOf(copies, `${cwd}/`) ?? copies[0])?.branch ?? ledger.branch,
    background: [
      ...shells,
      ...running.map(({ id, description }) => ({ id, kind: 'agent' as const, what: description })),
    ],
    agents: ledger.agents.filter((agent) => !running.some(({ id }) => id === agent.id)),
    jobs: ledger.jobs.filter(({ endsAt }) => !endsAt || endsAt > Date.now()),
    transcripts: latestOfEach([...ledger.transcripts, transcript].filter(Boolean)),
    goal: met === 'true' ? undefined : ledger.goal,
  }
}

/**
 * The handoff that this context continues. Its message names it, so it follows a resume, a fork, a rewind and a clear;
 * after a compaction that never reached us, the session's pointer does.
 */
export async function previousHandoff(
  $: EngineInterface,
  where: Where,
  exchanges: readonly Exchange[],
): Promise<Saved | undefined> {
  const recaps = exchanges.filter((exchange) => exchange.kind === 'recap')
  const reference = recaps.findLast((recap) => recap.reference)?.reference
  if (reference) return loadHandoff($, where, reference)
  let saved = recaps.length > 0 ? await handoffOfSession($, where, await $.session.id()) : undefined
  // A rewind takes a handoff in place off the transcript's branch, and leaves the pointer.
  const recorded = saved?.handoff.mode === 'in-place' && (await recordedIn($, saved.handoff.source.transcript))
  while (recorded && saved?.handoff.mode === 'in-place' && !hasRecap(recorded, saved.reference))
    saved = await loadHandoff($, where, saved.handoff.previous ?? '')
  return saved
}
