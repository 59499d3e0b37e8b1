import type { EngineInterface } from 'claude-code'
import type { Brief } from '../../handoff/brief/brief.ts'
import { unnumbered } from '../../handoff/ledger/tasks.ts'
import { previousBriefIn } from '../../handoff/recap.ts'
import { clip } from '../../handoff/tokens.ts'
import { obtainBrief } from '../brief/obtain.ts'
import { type Gathered, gather } from '../facts/gather.ts'
import { type Handoff, handOff } from '../hand-off.ts'
import { alert } from '../log.ts'
import type { State } from '../state.ts'
import { readyFolder } from '../store/folder.ts'

const OLD_BRIEF_TOKENS = 3000

/** A handoff that is on disk while its conversation is still there. */
export interface Prepared extends Handoff {
  tools: string[]
  hasGoal: boolean
  /** The session that it is the handoff of. */
  session: string
}

interface Occasion {
  mode: 'in-place' | 'fresh-session'
  /** Set, even if empty, when the user asked for the handoff. */
  focus?: string
  signal?: AbortSignal
}

/** With no brief, as much of the conversation as fits is carried instead. */
function factsOnly({ exchanges, size }: Gathered): Brief {
  return {
    text: clip(previousBriefIn(exchanges) ?? '', OLD_BRIEF_TOKENS),
    writer: 'facts',
    seenUpTo: 0,
    unseen: 0,
    tokens: size.tokens,
  }
}

/** Writes a handoff as one text, with only what the guard allows every mod. It rejects when that cannot be saved. */
export async function prepare($: EngineInterface, state: State, { mode, focus, signal }: Occasion): Promise<Prepared> {
  const [gathered, folder, session] = await Promise.all([gather($, state), readyFolder($, state), $.session.id()])
  const { conversation, numbers, ledger } = gathered
  const attempt = await obtainBrief($, state, { conversation, numbers, focus, signal }, focus !== undefined)
  signal?.throwIfAborted()
  if (mode === 'fresh-session') ledger.tasks = unnumbered(ledger.tasks)
  const brief = 'brief' in attempt ? attempt.brief : factsOnly(gathered)
  const handoff = await handOff($, state, {
    gathered,
    brief,
    folder,
    mode,
    form: { isOneText: true, keepsMedia: false },
  })
  if ('failure' in attempt) await alert($, state, `The handoff has facts only: ${attempt.failure}.`)
  return { ...handoff, tools: ledger.tools, hasGoal: Boolean(ledger.goal), session }
}
