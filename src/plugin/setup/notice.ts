import type { EngineInterface } from 'claude-code'
import { inManagedFolder } from '../../../platforms/systems.ts'
import { directorySource, layoutOf } from '../../policy/places.ts'
import { NAME, PLUGIN_ID } from '../../product/identity.ts'

/** Called once at session start, and only when the guard withholds the compaction hook. */
export async function noticeWithheld($: EngineInterface): Promise<void> {
  const folder = inManagedFolder((await $.session.machine()).sysname, layoutOf({ slug: NAME }).pluginFolder.managed)
  // The marketplaces' key has two spellings, and pasting the wrong one would drop the policy's own entries.
  const marketplace = JSON.stringify({ [NAME]: { source: directorySource(folder) } })
  $.ui.log(
    "Claude Code's guard withholds Carryover's compaction hook, so compaction stays built in; /handoff works. " +
      'Run /handoff-setup for the reason and the steps on this machine. These managed settings turn it on: ' +
      `the marketplace ${marketplace}, and "${PLUGIN_ID}" in enabledPlugins and appendPlugins.`,
  )
}
