// The plans for a machine that we cannot look at: a drop-in and the plugin's folder, both wholly ours.
import { layoutOf, SHARED_FOLDERS } from '../policy/places.ts'
import { jsonText } from '../policy/settings.ts'
import type { Pins, Plugin, PluginSpec } from '../product/plugin.ts'
import { utf8 } from './bytes.ts'
import { entries } from './entries.ts'
import { KEEP_MARKS } from './layout.ts'
import type { Change, FileChange, Plan } from './plan.ts'

/** A path below a folder, in that folder's own spelling. */
export function pathBelow(folder: string, relative: string): string {
  const separator = /^(?:[A-Za-z]:|\\)\\/.test(folder) ? '\\' : '/'
  return relative === '.' ? folder : [folder, ...relative.split('/')].join(separator)
}

export function pluginWrites(scope: Plan['scope'], plugin: Plugin): FileChange[] {
  return [...plugin.files].map(([name, after]) => ({
    kind: 'file',
    role: 'plugin',
    path: `${layoutOf(plugin).pluginFolder[scope]}/${name}`,
    after,
    isExecutable: plugin.executables.has(name),
  }))
}

export interface Fleet {
  /** The managed folder of the fleet's platform. */
  folder: string
  plugin: Plugin
  /** The export format, which `uninstall` and `doctor` name later. */
  installedBy: string
  options?: Pins
}

export function fleetPlan({ folder, plugin, installedBy, options }: Fleet): Plan {
  const layout = layoutOf(plugin)
  const source = { source: 'directory', path: pathBelow(folder, layout.pluginFolder.managed) } as const
  const changes: Change[] = [
    { kind: 'reclaim', path: layout.pluginFolder.managed, keeps: [...plugin.files.keys(), '.installed-by'] },
    ...pluginWrites('managed', plugin),
    { kind: 'file', role: 'plugin', path: layout.installedBy, after: utf8(`${installedBy}\n`) },
    {
      kind: 'file',
      role: 'settings',
      path: layout.dropIn,
      after: utf8(jsonText(entries({ plugin, source, options }))),
    },
  ]
  return { scope: 'managed', folder, changes }
}

export function fleetRemovalPlan(folder: string, plugin: PluginSpec): Plan {
  const layout = layoutOf(plugin)
  const changes: Change[] = [
    { kind: 'file', role: 'settings', path: layout.dropIn, after: null },
    { kind: 'clear', path: layout.pluginFolder.managed },
    ...SHARED_FOLDERS.map((path) => ({ kind: 'prune', path }) as const),
    ...KEEP_MARKS.map((path) => ({ kind: 'file', role: 'receipt', path, after: null }) as const),
  ]
  return { scope: 'managed', folder, changes }
}
