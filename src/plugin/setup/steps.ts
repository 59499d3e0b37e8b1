// What a user is told where the guard withholds the hook: a notice, and the steps of /handoff-setup. Their code would
// slow every start, so it is a plugin of its own (module/) that a second client runs.

import type { EngineInterface, ProcessRunResult } from 'claude-code'
import { inManagedFolder, parentCommand } from '../../../platforms/systems.ts'
import { directorySource, pluginFolderOf } from '../../policy/places.ts'
import { NAME, PLUGIN_ID, SETUP_FOLDER, SETUP_NAME } from '../../product/identity.ts'
import { ignore } from '../../shared/problem.ts'
import { printable } from '../../shared/text.ts'
import { tellAtStart } from '../ui/tell.ts'

/** Runs this very Claude Code again, which an editor or the desktop app may keep off the PATH. */
export async function runClient(
  $: EngineInterface,
  words: string[],
  env?: Record<string, string>,
): Promise<ProcessRunResult | undefined> {
  // Not in the project's folder: Windows would look for the program there first.
  const run = (command: string[]) =>
    $.process.run(command, { env, cwd: $.plugin.root, stdin: '', timeoutMs: 60_000 }).catch(ignore)
  const own = (await run(parentCommand((await $.session.machine()).sysname)))?.stdout.trim() ?? ''
  return (/claude/i.test(own) && (await run([own, ...words]))) || run(['claude', ...words])
}

/** Where a policy allows plugins from approved marketplaces alone, it comes from the one that this plugin came from. */
async function flagsToLoad($: EngineInterface): Promise<string[]> {
  const { disableSideloadFlags } = await $.settings.read({ source: 'policy' })
  if (!disableSideloadFlags) return ['--plugin-dir', `${$.plugin.root}/${SETUP_FOLDER}`]
  const { extraKnownMarketplaces } = await $.settings.read({ source: 'user' })
  const settings = {
    extraKnownMarketplaces: { [NAME]: Object(extraKnownMarketplaces)[NAME] },
    enabledPlugins: { [`${SETUP_NAME}@${NAME}`]: true },
  }
  return ['--settings', JSON.stringify(settings)]
}

/** The output of `/handoff-setup`. */
export async function setupSteps($: EngineInterface, hasHook: boolean): Promise<string> {
  if (hasHook) return 'Carryover has the compaction hook on this machine. There is nothing to set up.'
  // /cost asks no model, even if the plugin fails to load. With no setting sources, no hook of the user's runs.
  const words = ['-p', '/cost', '--no-session-persistence', '--setting-sources=', ...(await flagsToLoad($))]
  const outcome = await runClient($, words, { CARRYOVER_SETUP: $.plugin.root, CARRYOVER_PROBE: '1' })
  const answer = /\{"steps":.*\}/s.exec(outcome?.stdout ?? '')?.[0]
  if (answer) return printable(JSON.parse(answer).steps.join('\n\n'))
  const cause = outcome ? `It did not load ${SETUP_NAME}. ${outcome.stderr.slice(0, 500)}` : 'It could not be started.'
  return printable(
    `The steps come from a second Claude Code. ${cause.trim()}\n\nRun "carryover setup" or "carryover doctor" in a terminal instead.`,
  )
}

/** Called once at session start, and only when the guard withholds the compaction hook. */
export async function noticeWithheld($: EngineInterface, isInteractive: boolean): Promise<void> {
  const folder = inManagedFolder((await $.session.machine()).sysname, pluginFolderOf(NAME).managed)
  // The marketplaces' key has two spellings, and pasting the wrong one would drop the policy's own entries.
  const marketplace = JSON.stringify({ [NAME]: { source: directorySource(folder) } })
  tellAtStart(
    $,
    isInteractive,
    "Claude Code's guard withholds the compaction hook. Run /handoff-setup for the reason and the steps. " +
      'Until then compaction stays built in; /handoff works. These managed settings turn it on: ' +
      `the marketplace ${marketplace}, and "${PLUGIN_ID}" in enabledPlugins and appendPlugins.`,
  )
}
