// The plugin behind /handoff-setup. No session loads it: the main one starts it in a short-lived Claude Code.
import type { EngineInterface, On } from 'claude-code'
import { fenced } from '../../../handoff/markdown.ts'
import { fileChanges, isShared } from '../../../plan/plan.ts'
import { loadCarryover } from '../../../plan/plugin-files.ts'
import type { Proposal } from '../../../plan/proposal.ts'
import { proposeSetup } from '../../../plan/propose-setup.ts'
import { adminRequest, entriesForPolicy } from '../../../plan/requests.ts'
import { clientOf } from '../../../policy/client.ts'
import type { Diagnosis } from '../../../policy/diagnosis.ts'
import { managedPluginFolder } from '../../../policy/places.ts'
import { diagnose } from '../../../policy/route.ts'
import { jsonText } from '../../../policy/settings.ts'
import { ProblemError } from '../../../shared/problem.ts'
import { clientReader, writeFile } from '../../client/files.ts'
import { clientHost } from './host.ts'

/** Writes the user's own part: the script for sudo, and the client's record of the marketplace. */
async function stage($: EngineInterface, { host }: Diagnosis, { plans }: Proposal): Promise<void> {
  for (const { path, after } of plans.flatMap(fileChanges)) {
    if (after) await writeFile($, host.platform.join(host.configFolder, path), after)
  }
}

/** A `!` command has no terminal to ask for a password on. `-k` ignores a password typed a moment ago. */
async function howToRun({ host: { machine } }: Diagnosis, command: string): Promise<string[]> {
  const isRoot = (await machine.run(['id', '-u']))?.stdout.trim() === '0'
  const isPasswordless = isRoot || (await machine.run(['sudo', '-k', '-n', 'true'], { timeoutMs: 5000 }))?.code === 0
  if (!isPasswordless) return ['Paste this into a terminal, where sudo can ask for your password:', fenced(command)]
  return ['Paste this into the prompt here:', fenced(`! ${isRoot ? command.replace(/^sudo /, '') : command}`)]
}

async function sudoSteps(diagnosis: Diagnosis, { elevated }: Proposal, command: string): Promise<string[]> {
  const { join, managedFolder } = diagnosis.host.platform
  const file = elevated && fileChanges(elevated).find(isShared)
  const copies = `One command copies the plugin to ${managedPluginFolder(diagnosis.host.platform, diagnosis.plugin)}`
  const effect = file
    ? [
        `${copies} and adds these entries to ${join(managedFolder, file.path)}, keeping every other key:`,
        fenced(jsonText(entriesForPolicy(diagnosis)).trimEnd()),
      ]
    : [`${copies}.`]
  return [...effect, ...(await howToRun(diagnosis, command)), 'Then restart Claude Code.']
}

/** From the diagnosis and the plan that `carryover setup` makes. `root` is the main plugin's folder. */
async function steps($: EngineInterface, root: string): Promise<string[]> {
  const [host, { version }, policy, plugin] = await Promise.all([
    clientHost($),
    $.session.version(),
    $.settings.read({ source: 'policy' }),
    loadCarryover(root, clientReader($)),
  ])
  const diagnosis = await diagnose(host, 'auto', { client: clientOf(version), policy })
  if (diagnosis.route === 'user') {
    const why = 'Nothing on this machine explains the guard, so your login most likely belongs to an organization.'
    return [why, 'Send this to its admin:', fenced(adminRequest(diagnosis, plugin))]
  }
  const proposal = await proposeSetup({
    diagnosis,
    plugin,
    target: 'auto',
    locate: (path) => path,
    loadedFrom: root,
  })
  await stage($, diagnosis, proposal)
  const { why, warnings, command, instructions, elevated } = proposal
  const lead = [why, ...warnings.map((warning) => `Warning: ${warning}`)]
  if (command) return [...lead, ...(await sudoSteps(diagnosis, proposal, command))]
  if (instructions) return [...lead, ...(elevated ? [] : ['Send this to your admin:']), fenced(instructions)]
  return [...lead, 'Restart Claude Code to load it from there.']
}

const wordsFor = (error: unknown): string[] =>
  error instanceof ProblemError ? [error.message, error.fix] : [`The steps could not be worked out: ${error}`]

export function register(on: On): void {
  on('command.run', async ($, e, next) => {
    const root = await $.env.get('CARRYOVER_SETUP')
    return root ? { text: JSON.stringify({ steps: await steps($, root).catch(wordsFor) }) } : next(e)
  })
}
