// The steps that setup and uninstall share: show the proposal, ask once, apply it, and say what is left to a person.
import type { NodeHost } from '../../../platforms/node/host.ts'
import { applyPlan } from '../../install/apply.ts'
import { preview } from '../../plan/preview.ts'
import type { Proposal } from '../../plan/proposal.ts'
import type { Route } from '../../policy/diagnosis.ts'
import type { PluginSpec } from '../../product/plugin.ts'
import { ProblemError } from '../../shared/problem.ts'
import { printable } from '../../shared/text.ts'
import { choose, confirm, requirePerson } from '../ask.ts'
import { planBlocks, shortPath } from './describe.ts'
import { openScreen, type Show, say } from './screen.ts'

export interface WizardFlags {
  dryRun?: boolean
  yes?: boolean
  json?: boolean
}

/** Files to delete after the plans, which no plan can give back. */
export interface Deletion {
  heading: string
  lines: string[]
  paths: string[]
  apply(): Promise<void>
}

export interface WizardJob {
  name: 'setup' | 'uninstall'
  plugin: PluginSpec
  host: NodeHost
  flags: WizardFlags
  proposal: Proposal
  deletion?: Deletion
  /** What was found, shown above the route. */
  rows: [label: string, value: string][]
}

export interface WizardProgress {
  /** Shows nothing under `--json`. */
  show: Show
  wasAsked: boolean
  /** Whether the sudo command is still to be run. */
  isCommandLeft: boolean
}

function present({ name, plugin, host, proposal, deletion, rows }: WizardJob, show: Show): void {
  const { route, why, plans, elevated, warnings } = proposal
  show(say(`${plugin.title} ${plugin.version} ${name}`, 'heading'))
  show({ kind: 'facts', rows: [...rows, ['Route', `${route}. ${why}`]] })
  for (const plan of plans)
    show(...planBlocks(plan.scope === 'user' ? `For ${host.user.name}` : 'For everyone', plan, host, plugin))
  if (elevated)
    show(...planBlocks(route === 'sudo' ? 'For everyone, with sudo' : 'For an Administrator', elevated, host, plugin))
  if (deletion) show(say(deletion.heading, 'heading'), { kind: 'verbatim', text: deletion.lines.join('\n') })
  for (const warning of warnings) show(say(warning, 'warning'))
}

/** The one question, before anything is written. Gives whether to run the sudo command too. */
async function ask({ command, elevated }: Proposal, show: Show, isDefault: boolean): Promise<boolean> {
  if (!command) return confirm('Make these changes?', isDefault).then(() => false)
  show(say(elevated ? 'The part for everyone takes this command:' : 'That takes this command:'), {
    kind: 'verbatim',
    text: command,
  })
  const titles = { leave: 'Yes, but leave the sudo command to me', run: 'Yes, and run the sudo command now' }
  return (await choose('Make these changes?', titles)) === 'run'
}

async function runInTerminal(command: string): Promise<boolean> {
  const { execa } = await import('execa')
  const { failed } = await execa('/bin/sh', ['-c', command], { stdio: 'inherit', reject: false })
  process.stdout.write('\n')
  return !failed
}

/** Once the answer is yes, Ctrl-C waits for the few writes; at sudo's password prompt it ends sudo alone. */
async function uninterrupted<Value>(work: () => Promise<Value>): Promise<Value> {
  const hold = (): void => {}
  process.on('SIGINT', hold)
  return work().finally(() => process.off('SIGINT', hold))
}

export async function carryOut(job: WizardJob): Promise<WizardProgress> {
  const { host, flags, proposal, deletion } = job
  const { plans, command } = proposal
  const show: Show = flags.json ? () => {} : await openScreen()
  present(job, show)
  if (flags.dryRun) return { show, wasAsked: false, isCommandLeft: command !== undefined }

  const wasAsked = !flags.yes && (plans.length > 0 || command !== undefined || deletion !== undefined)
  if (wasAsked) requirePerson(flags.json)
  const runsCommand = wasAsked && (await ask(proposal, show, !deletion))
  return uninterrupted(async () => {
    for (const plan of plans) {
      applyPlan(host, plan)
      show(say(`Updated ${shortPath(plan.folder, host)}`, 'done'))
    }
    await deletion?.apply()
    const isCommandLeft = command !== undefined && !(runsCommand && (await runInTerminal(command)))
    return { show, wasAsked, isCommandLeft }
  })
}

const printJson = (answer: object): void => console.log(JSON.stringify({ schema: 1, ...answer }, null, 2))

/** A handler that passes an error on. Under `--json`, a refusal first gets its one object too. */
export function failingInJson({ json }: WizardFlags, route: Route): (error: unknown) => never {
  return (error) => {
    if (json && error instanceof ProblemError)
      printJson({ route, changes: [], instructions: `${error.message}\n${error.fix}` })
    throw error
  }
}

/** Prints what is left to a person, or the one JSON object. Gives whether anything is left. */
export function report(
  { host, flags, proposal, deletion }: WizardJob,
  { show, isCommandLeft }: WizardProgress,
): boolean {
  const { route, plans, elevated, instructions, warnings } = proposal
  const command = isCommandLeft ? proposal.command : undefined
  if (flags.json) {
    const previews = [...plans, ...(elevated ? [elevated] : [])].flatMap((plan) => preview(plan, host.platform))
    const changes = previews.map(({ path, diff }) => ({ path, diff }))
    for (const warning of warnings) console.error(`Warning: ${printable(warning)}`)
    printJson({ route, changes, deleted: deletion?.paths, command, instructions })
  }
  if (command) {
    const lead = flags.dryRun
      ? 'A real run would prepare this command:'
      : 'One step is left. Paste this into a terminal:'
    show(say(lead, 'heading'), { kind: 'verbatim', text: command })
  }
  if (instructions) {
    show(say('One step is left, and it is for an admin:', 'heading'))
    show({ kind: 'verbatim', text: instructions })
  }
  if (flags.dryRun) show(say('This was a dry run. Nothing was written.'))
  return !flags.dryRun && Boolean(command ?? instructions)
}
