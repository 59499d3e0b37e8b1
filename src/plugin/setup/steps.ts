import type { EngineInterface } from 'claude-code'
import { fenced } from '../../handoff/markdown.ts'
import { fileChanges, isShared } from '../../plan/plan.ts'
import { loadCarryover } from '../../plan/plugin-files.ts'
import type { Proposal } from '../../plan/proposal.ts'
import { proposeSetup } from '../../plan/propose-setup.ts'
import { adminRequest, entriesForPolicy } from '../../plan/requests.ts'
import type { Diagnosis } from '../../policy/diagnosis.ts'
import { managedPluginFolder } from '../../policy/places.ts'
import { jsonText } from '../../policy/settings.ts'
import { decode } from '../../shared/decode.ts'
import { printable } from '../../shared/printable.ts'
import { ProblemError } from '../../shared/problem.ts'
import { diagnoseHere } from './diagnosis.ts'
import { readBytes } from './host.ts'

/** Writes the user's own part: the script for sudo, and the client's record of the marketplace. */
async function stage($: EngineInterface, { host }: Diagnosis, { plans }: Proposal): Promise<void> {
  for (const { path, after } of plans.flatMap(fileChanges)) {
    if (after) await $.fs.write(host.platform.join(host.configFolder, path), decode(after))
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

async function steps($: EngineInterface): Promise<string[]> {
  const [diagnosis, plugin] = await Promise.all([
    diagnoseHere($),
    loadCarryover($.plugin.root, (path) => readBytes($, path)),
  ])
  if (diagnosis.route === 'user') {
    const why = 'Nothing on this machine explains the guard, so your login most likely belongs to an organization.'
    return [why, 'Send this to its admin:', fenced(adminRequest(diagnosis, plugin))]
  }
  const proposal = await proposeSetup({
    diagnosis,
    plugin,
    target: 'auto',
    locate: (path) => path,
    loadedFrom: $.plugin.root,
  })
  await stage($, diagnosis, proposal)
  const { why, warnings, command, instructions, elevated } = proposal
  const lead = [why, ...warnings.map((warning) => `Warning: ${warning}`)]
  if (command) return [...lead, ...(await sudoSteps(diagnosis, proposal, command))]
  if (instructions) return [...lead, ...(elevated ? [] : ['Send this to your admin:']), fenced(instructions)]
  return [...lead, 'Restart Claude Code to load it from there.']
}

/** The output of `/handoff-setup`. */
export async function setupSteps($: EngineInterface, hasHook: boolean): Promise<string> {
  if (hasHook) return 'Carryover has the compaction hook on this machine. There is nothing to set up.'
  try {
    return printable((await steps($)).join('\n\n'))
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error
    return printable(`${error.message}\n\n${error.fix}`)
  }
}
