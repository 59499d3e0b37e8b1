// The plans for a machine that we cannot look at: a drop-in and the plugin's folder, both wholly ours.
import type { Options } from '../product/options.ts'
import { utf8 } from './encode.ts'
import { entries } from './entries.ts'
import { jsonText } from './json.ts'
import { DROP_IN, INSTALLED_BY, KEEP_MARKS, PLUGIN_FOLDER, SHARED_FOLDERS } from './layout.ts'
import type { Change, FileChange, Plan } from './plan.ts'
import type { PluginFiles } from './plugin-files.ts'

/** A path below a folder, in that folder's own spelling. */
export function pathBelow(folder: string, relative: string): string {
  const separator = /^(?:[A-Za-z]:|\\)\\/.test(folder) ? '\\' : '/'
  return relative === '.' ? folder : [folder, ...relative.split('/')].join(separator)
}

export function pluginWrites(scope: Plan['scope'], plugin: PluginFiles): FileChange[] {
  return [...plugin].map(([name, after]) => ({
    kind: 'file',
    role: 'plugin',
    path: `${PLUGIN_FOLDER[scope]}/${name}`,
    after,
  }))
}

export interface Fleet {
  /** The managed folder of the fleet's platform. */
  folder: string
  plugin: PluginFiles
  /** The export format, which `uninstall` and `doctor` name later. */
  installedBy: string
  options?: Partial<Options>
}

export function fleetPlan({ folder, plugin, installedBy, options }: Fleet): Plan {
  const source = { source: 'directory', path: pathBelow(folder, PLUGIN_FOLDER.managed) } as const
  const changes: Change[] = [
    { kind: 'reclaim', path: PLUGIN_FOLDER.managed },
    ...pluginWrites('managed', plugin),
    { kind: 'file', role: 'plugin', path: INSTALLED_BY, after: utf8(`${installedBy}\n`) },
    { kind: 'file', role: 'settings', path: DROP_IN, after: utf8(jsonText(entries({ source, options }))) },
  ]
  return { scope: 'managed', folder, changes }
}

export function fleetRemovalPlan(folder: string): Plan {
  const changes: Change[] = [
    { kind: 'file', role: 'settings', path: DROP_IN, after: null },
    { kind: 'clear', path: PLUGIN_FOLDER.managed },
    ...SHARED_FOLDERS.map((path) => ({ kind: 'prune', path }) as const),
    ...KEEP_MARKS.map((path) => ({ kind: 'file', role: 'receipt', path, after: null }) as const),
  ]
  return { scope: 'managed', folder, changes }
}
