// The plugin's folder on a machine that we cannot look at. It is wholly ours.
import { layoutOf } from '../policy/places.ts'
import type { Plugin } from '../product/plugin.ts'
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

/** The plugin's files, and the mark of the export format, which `uninstall` and `doctor` name later. */
export const fleetWrites = (plugin: Plugin, format: string): FileChange[] => [
  ...pluginWrites('managed', plugin),
  { kind: 'file', role: 'plugin', path: layoutOf(plugin).installedBy, after: utf8(`${format}\n`) },
]
