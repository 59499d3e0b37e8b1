import type { EngineInterface } from 'claude-code'
import type { Conversation } from '../../handoff/conversation/read.ts'
import type { Row } from '../../handoff/conversation/rows.ts'
import { tokensOfExchanges, unmeasuredTokens } from '../../handoff/conversation/sizes.ts'
import { distinctCommits } from '../../handoff/ledger/commits.ts'
import { extendLedger } from '../../handoff/ledger/extend.ts'
import { type Ledger, latestOfEach } from '../../handoff/ledger/ledger.ts'
import { referencesIn } from '../../handoff/ledger/references.ts'
import type { Material } from '../../handoff/message/message.ts'
import { absolute, relativeTo, slashed } from '../../handoff/paths.ts'
import type { Size } from '../../handoff/record.ts'
import { template } from '../brief/templates.ts'
import { conversationNow, numbersOf } from '../reading.ts'
import type { State, Trigger } from '../state.ts'
import { previousLedger } from '../store/previous.ts'
import { triggerFor } from '../window/trigger.ts'
import { openChange } from './change.ts'
import { type GitFacts, gitFacts } from './git.ts'
import { isGoalMet } from './goal.ts'

/** Less than this on top of a measured size leaves it a measured size. */
const NEGLIGIBLE_TOKENS = 200
/** The client's listings of skills, agents and tools come back after a handoff, and the work needs room to go on. */
const HEADROOM_TOKENS = 12_000
const OUR_FILES = /(?:^|\/)(?:\.carryover\/|(?:mini|open)spec\/changes\/[^/]+\/handoff\.md$)/

/** Everything for a handoff but its brief. */
export interface Gathered extends Omit<Material, 'brief'> {
  conversation: Conversation
  trigger: Trigger
  size: Size
  /** The most that the new context's messages may take. */
  room: number
}

function withGit(ledger: Ledger, git: GitFacts, root: string, ignoreFiles: string): Ledger {
  const ignored = ignoreFiles ? new RegExp(ignoreFiles) : undefined
  const isWanted = (path: string): boolean =>
    ![slashed(path), slashed(relativeTo(root, path))].some((name) => OUR_FILES.test(name) || ignored?.test(name))
  const files = [...ledger.editedFiles.map((file) => absolute(file, root)), ...git.files]
  return {
    ...ledger,
    editedFiles: latestOfEach(files, slashed).filter(isWanted),
    commits: distinctCommits([...ledger.commits, ...git.commits]).filter(
      ({ hash }) => !git.amended.includes(hash.slice(0, 7)),
    ),
    references: latestOfEach([...git.commits.flatMap(({ subject }) => referencesIn(subject)), ...ledger.references]),
    branch: git.branch ?? ledger.branch,
  }
}

/** A shell ends with the process that started it, and after a handoff and a resume nothing in the conversation says so. */
async function ofThisProcess($: EngineInterface, shells: Ledger['background']): Promise<Ledger['background']> {
  if (shells.length === 0) return shells
  const { CLAUDE_PID: process } = await $.process.hookEnv()
  return shells.filter((shell) => (shell.process ?? process) === process).map((shell) => ({ ...shell, process }))
}

export async function gather($: EngineInterface, state: State, rows?: readonly Row[]): Promise<Gathered> {
  const [root, { startedAt, context }] = await Promise.all([$.session.root(), $.session.usage()])
  const [git, conversation, trigger, instructions, { transcriptPath }, agents, mode] = await Promise.all([
    gitFacts($, root, startedAt),
    conversationNow($, rows),
    state.trigger ?? triggerFor($, state),
    template($, state, 'instructions'),
    $.session.info(),
    $.agent.list(),
    $.state.get({ plugin: 'engine', key: 'mode' }),
  ])
  const { exchanges } = conversation
  const ledger = withGit(
    extendLedger(await previousLedger($, state, exchanges), conversation),
    git,
    root,
    state.options.ignoreFiles,
  )
  ledger.background = await ofThisProcess($, ledger.background)
  for (const { id, description, taskStatus, parentId } of agents) {
    if (!parentId && ['pending', 'running'].includes(taskStatus))
      ledger.background.push({ id, kind: 'agent', what: description })
  }
  ledger.transcripts = latestOfEach([...ledger.transcripts, transcriptPath].filter(Boolean))
  if (ledger.goal && (await isGoalMet($, transcriptPath))) ledger.goal = undefined

  const unmeasured = context.tokens ? unmeasuredTokens(exchanges) : trigger.overhead + tokensOfExchanges(exchanges)
  const isEstimate = unmeasured > NEGLIGIBLE_TOKENS
  const size = { tokens: (context.tokens ?? 0) + (isEstimate ? unmeasured : 0), isEstimate }
  return {
    conversation,
    exchanges,
    ledger,
    setting: { root, isPlanMode: mode.value === 'plan' },
    numbers: numbersOf(state, trigger, size.tokens),
    instructions,
    change: await openChange($, state, root, ledger.changes),
    trigger,
    size,
    room: trigger.tokens - trigger.overhead - HEADROOM_TOKENS,
  }
}
