// The plugin's folder on a machine that we cannot look at. It is wholly ours.
import { layoutOf } from '../policy/places.ts'
import { SETUP_FOLDER } from '../product/identity.ts'
import { isCarryover, type Plugin } from '../product/plugin.ts'
import { utf8 } from './bytes.ts'
import type { FileChange, Plan } from './plan.ts'

export function pluginWrites(scope: Plan['scope'], plugin: Plugin): FileChange[] {
  return [...plugin.files].map(([name, after]) => ({
    kind: 'file',
    role: 'plugin',
    path: `${layoutOf(plugin).pluginFolder[scope]}/${name}`,
    after,
    isExecutable: plugin.executables.has(name),
  }))
}

/** A rollout turns the hook on itself, so it leaves out the plugin behind /handoff-setup, for which Intune has no room. */
export const forFleet = (plugin: Plugin): Plugin => ({
  ...plugin,
  files: new Map([...plugin.files].filter(([name]) => !isCarryover(plugin) || !name.startsWith(`${SETUP_FOLDER}/`))),
})

/** The plugin's files, and the mark of the export format, which `uninstall` and `doctor` name later. */
export const fleetWrites = (plugin: Plugin, format: string): FileChange[] => [
  ...pluginWrites('managed', forFleet(plugin)),
  { kind: 'file', role: 'plugin', path: layoutOf(plugin).installedBy, after: utf8(`${format}\n`) },
]
