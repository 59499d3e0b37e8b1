// Everything for a handoff but its brief.
import type { EngineInterface } from 'claude-code'
import type { Conversation } from '../../handoff/conversation/read.ts'
import { tokensOfExchanges, unmeasuredTokens } from '../../handoff/conversation/sizes.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import { distinctCommits } from '../../handoff/ledger/commits.ts'
import { extendLedger } from '../../handoff/ledger/extend.ts'
import { emptyLedger, type Ledger, latestOfEach } from '../../handoff/ledger/ledger.ts'
import { referencesIn } from '../../handoff/ledger/references.ts'
import { absolute, relativeTo, slashed } from '../../handoff/paths.ts'
import type { Saved } from '../../store/handoffs.ts'
import { sourceNow } from '../client/conversation.ts'
import { template } from '../draft/templates.ts'
import type { State } from '../state.ts'
import { type InForce, numbersOf, settleThreshold } from '../threshold.ts'
import { openChange } from './change.ts'
import { type GitFacts, gitFacts } from './git.ts'
import { isGoalMet } from './goal.ts'
import { previousHandoff } from './previous.ts'

/** Less than this on top of a measured size leaves it a measured size. */
const NEGLIGIBLE_TOKENS = 200
const OUR_FILES = /(?:^|\/)(?:\.carryover\/|(?:mini|open)spec\/changes\/[^/]+\/handoff\.md$)/

export interface Facts extends Pick<Handoff, 'source' | 'ledger' | 'setting' | 'change' | 'numbers' | 'tokensBefore'> {
  conversation: Conversation
  previous?: Saved
  instructions: string
  threshold: InForce
  /** The size of the last request, or 0. */
  measured: number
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

export async function gather($: EngineInterface, state: State, reading: Promise<Conversation>): Promise<Facts> {
  const [root, { startedAt, context }] = await Promise.all([$.session.root(), $.session.usage()])
  const [git, conversation, threshold, instructions, source, agents, mode] = await Promise.all([
    gitFacts($, root, startedAt),
    reading,
    settleThreshold($, state),
    template($, state, 'instructions'),
    sourceNow($),
    $.agent.list(),
    $.state.get({ plugin: 'engine', key: 'mode' }),
  ])
  const { exchanges } = conversation
  const previous = await previousHandoff($, state, exchanges)
  const before = previous?.handoff.ledger ?? emptyLedger()
  const ledger = withGit(
    // A clear ends the goal, so nothing would ever say that it was met. Its words stay among the user's.
    extendLedger(previous?.handoff.mode === 'in-place' ? before : { ...before, goal: undefined }, conversation),
    git,
    root,
    state.options.ignoreFiles,
  )
  ledger.background = await ofThisProcess($, ledger.background)
  for (const { id, description, taskStatus, parentId } of agents) {
    if (!parentId && ['pending', 'running'].includes(taskStatus))
      ledger.background.push({ id, kind: 'agent', what: description })
  }
  const { transcript = '' } = source
  ledger.transcripts = latestOfEach([...ledger.transcripts, transcript].filter(Boolean))
  if (ledger.goal && (await isGoalMet($, transcript))) ledger.goal = undefined

  const unmeasured = context.tokens ? unmeasuredTokens(exchanges) : threshold.overhead + tokensOfExchanges(exchanges)
  const isEstimate = unmeasured > NEGLIGIBLE_TOKENS
  const tokensBefore = { tokens: Math.round((context.tokens ?? 0) + (isEstimate ? unmeasured : 0)), isEstimate }
  return {
    conversation,
    previous,
    source,
    ledger,
    setting: { root, isPlanMode: mode.value === 'plan' },
    numbers: await numbersOf($, state, tokensBefore.tokens),
    instructions,
    change: await openChange($, state, root, ledger.changes),
    threshold,
    measured: context.tokens ?? 0,
    tokensBefore,
  }
}
