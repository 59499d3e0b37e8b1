import type { CommandRunResult, EngineInterface } from 'claude-code'
import { openEnvelope } from '../handoff/conversation/envelope.ts'
import { paragraphs } from '../handoff/markdown.ts'
import { prepare } from './fresh/prepare.ts'
import { alert, causeOf, log } from './log.ts'
import { newestRows } from './reading.ts'
import { type State, sendErrand } from './state.ts'
import { announce } from './store/announce.ts'

async function registerHandoff($: EngineInterface): Promise<void> {
  // The client refuses the name when another mod has it. The list also shows a command or skill of that name.
  const owner = (await $.command.list()).find(({ name, plugin }) => name === 'handoff' && plugin !== $.plugin.name)
  if (owner) throw new Error(`${owner.plugin ?? owner.source} has the name`)
  await $.command.register({
    name: 'handoff',
    description: 'Write a handoff and go on in a fresh context',
    argumentHint: '[focus]',
  })
}

export async function registerCommands($: EngineInterface, state: State): Promise<void> {
  await $.command.register({
    name: 'handoff-setup',
    description: 'Show what lets Carryover replace compaction on this machine',
  })
  try {
    await registerHandoff($)
    state.ownsCommand = true
  } catch (error) {
    log($, state, `/handoff is not registered: ${causeOf(error)}.`)
  }
}

/** Without the hook the compaction is the built-in one, so the file is written first and the summary is asked to name it. */
async function writeFirst($: EngineInterface, state: State, focus: string): Promise<string | undefined> {
  try {
    const { saved } = await prepare($, state, { mode: 'in-place', focus })
    announce($, state, saved, [])
    return saved.file
  } catch (error) {
    await alert($, state, `The handoff could not be written, so only /compact runs: ${causeOf(error)}.`)
    return undefined
  }
}

export async function runHandoff($: EngineInterface, state: State, focus: string): Promise<CommandRunResult> {
  if (state.held) return { text: 'A handoff is already under way.' }
  if (!(await newestRows($, 200)).some(({ role, text }) => role === 'assistant' || openEnvelope(text))) {
    return { text: 'There is nothing to hand off yet.' }
  }
  log($, state, '/handoff was run.')
  if (state.isInteractive) {
    sendErrand(state, { kind: 'handoff', focus })
    return {}
  }
  const file = state.hasHook ? undefined : await writeFirst($, state, focus)
  state.asked = state.hasHook ? { focus } : undefined
  const args = paragraphs(focus, file && `Say that the user's exact words and the facts are in ${file}`)
  sendErrand(state, { kind: 'compact', args })
  // The errand is sent during the first call. Calls reach the client in order, so after the second it is in the queue.
  await $.clock.now()
  await $.clock.now()
  return file ? { text: `The handoff is at ${file}` } : {}
}

/** Runs `/compact`. The client drops a plugin's queued commands once a caller that sent several prompts closes its input. */
export async function runCompact($: EngineInterface, state: State, args: string): Promise<void> {
  const { asked } = state
  state.queued = asked
  const fix = $.session.id().then((id) => `Run: claude -p /handoff --resume ${id}`)
  try {
    await $.command.run({ command: 'compact', args })
  } catch (error) {
    if (asked?.isDone) return
    await alert($, state, `The conversation was not compacted: ${causeOf(error)}. ${await fix}`)
  } finally {
    state.queued = undefined
    if (!asked?.isForced) state.asked = undefined
  }
}
