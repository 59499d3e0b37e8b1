// Our commands, and those of the client that concern a handoff.
import type { CommandRunResult, EngineInterface, On } from 'claude-code'
import { openEnvelope } from '../../handoff/conversation/envelope.ts'
import { newestRows } from '../client/conversation.ts'
import { defer } from '../client/deferred.ts'
import { requestHandoff } from '../request/request.ts'
import { setupSteps } from '../setup/steps.ts'
import type { State } from '../state.ts'
import { forgetThreshold } from '../threshold.ts'
import { heldBy } from '../transfer/machine.ts'
import { callOff, startOnRequest } from '../transfer/transfer.ts'
import { causeOf, log } from '../ui/log.ts'

const COMMANDS = [
  { name: 'handoff', description: 'Write a handoff and go on in a fresh context', argumentHint: '[focus]' },
  { name: 'handoff-setup', description: 'Show what lets Carryover replace compaction on this machine' },
]

/** The names that nobody else had. */
const ours = new Set<string>()

export async function registerCommands($: EngineInterface, state: State): Promise<void> {
  const others = (await $.command.list()).filter(({ plugin }) => plugin !== $.plugin.name)
  await Promise.all(
    COMMANDS.map(async (command) => {
      try {
        // The client refuses the name when another mod has it. The list also shows a command or skill of that name.
        const owner = others.find(({ name }) => name === command.name)
        if (owner) throw new Error(`${owner.plugin ?? owner.source} has the name`)
        await $.command.register(command)
        ours.add(command.name)
      } catch (error) {
        log($, state, `/${command.name} is not registered: ${causeOf(error)}.`)
      }
    }),
  )
}

async function handOff($: EngineInterface, state: State, focus: string): Promise<CommandRunResult> {
  if (heldBy(state.transfer)) return { text: 'A handoff is already under way.' }
  const rows = await newestRows($, 200)
  if (!rows.some(({ role, text }) => role === 'assistant' || openEnvelope(text)))
    return { text: 'There is nothing to hand off yet.' }
  log($, state, '/handoff was run.')
  if (!state.isInteractive) return requestHandoff($, state, focus)
  defer(() => startOnRequest($, state, focus))
  return {}
}

export function hookCommands(on: On, state: State): void {
  on('command.run', { command: 'handoff' }, ($, e, next) =>
    ours.has(e.command) ? handOff($, state, e.args.trim()) : next(e),
  )
  on('command.run', { command: 'handoff-setup' }, async ($) => ({ text: await setupSteps($, state.hasHook) }))
  on('command.run', { command: ['clear', 'resume'] }, (_$, e, next) => {
    if (e.origin.kind !== 'plugin') callOff(state)
    return next(e)
  })
  on('command.run', { command: 'autocompact' }, ($, e, next) => forgetThreshold($).then(() => next(e)))
}
