// Our commands, and those of the client that concern a handoff.
import type { CommandRunInput, CommandRunResult, EngineInterface, On } from 'claude-code'
import type { Problem } from '../../shared/problem.ts'
import { handOff, preview, save } from '../commands/handoff.ts'
import { pin } from '../commands/pin.ts'
import { resume } from '../commands/resume.ts'
import { setupSteps } from '../setup/steps.ts'
import type { State } from '../state.ts'
import { forgetThreshold } from '../threshold.ts'
import { heldBy } from '../transfer/machine.ts'
import { AGAIN, advanceTransfer, callOff, putInBox } from '../transfer/transfer.ts'
import { causeOf, log } from '../ui/log.ts'
import { hookPane } from '../ui/pane.ts'
import { hookStatus } from '../ui/status.ts'

const COMMANDS = [
  { name: 'handoff', description: 'Write a handoff and go on in a fresh context', argumentHint: '[next task]' },
  { name: 'handoff-save', description: 'Write a handoff and stay here', argumentHint: '[focus]' },
  { name: 'handoff-resume', description: 'Start from a handoff', argumentHint: '[id or file]' },
  { name: 'handoff-preview', description: 'Show what a handoff would carry now' },
  { name: 'handoff-pin', description: 'Pin a rule to every handoff, or unpin one', argumentHint: '[rule]' },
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

async function runCommand(
  $: EngineInterface,
  state: State,
  { command, args }: CommandRunInput,
  signal: AbortSignal,
): Promise<CommandRunResult> {
  const text = args.trim()
  try {
    if (heldBy(state.transfer)) {
      // The clear would wipe a refusal, and the client lets no plugin run its own command.
      await putInBox($, `/${command} ${text}`)
      throw new Error(AGAIN)
    }
    if (command === 'handoff') return await handOff($, state, text)
    if (command === 'handoff-save') return await save($, state, text, signal)
    if (command === 'handoff-resume') return await resume($, state, text)
    return await (command === 'handoff-pin' ? pin($, state, text) : preview($, state))
  } catch (error) {
    const said = `${causeOf(error)} ${(error as Partial<Problem>).fix ?? ''}`.trim()
    return signal.aborted ? {} : { text: said, isTextDisplayOnly: true, exitCode: 1 }
  }
}

export function hookCommands(on: On, state: State): void {
  on(
    'command.run',
    { command: ['handoff', 'handoff-save', 'handoff-resume', 'handoff-preview', 'handoff-pin'] },
    ($, e, next) => (ours.has(e.command) ? runCommand($, state, e, next.signal) : next(e)),
  )
  on('command.run', { command: 'handoff-setup' }, async ($) => ({ text: await setupSteps($, state.hasHook) }))
  on('command.run', { command: ['clear', 'resume'] }, (_$, e, next) => {
    if (e.origin.kind !== 'plugin') callOff(state)
    return next(e)
  })
  on('command.run', { command: 'autocompact' }, ($, e, next) => forgetThreshold($).then(() => next(e)))
}

/** What only a terminal has. */
export function hookTerminal(on: On, state: State): void {
  on('ui.key', { component: 'Prompt', key: 'escape' }, (_$, e, next) => {
    // In a turn, the key interrupts that, and the handoff with it.
    if (state.transfer.is !== 'writing' || state.turnId) return next(e)
    callOff(state)
    return {}
  })
  on('session.append', { door: 'command' }, (_$, e, next) => {
    const text = `${e.message.content[0]?.text}`
    if (text.startsWith('<bash-')) advanceTransfer(state, { is: 'held', more: { shell: [text] } })
    return next(e)
  })
  hookPane(on)
  hookStatus(on)
}
