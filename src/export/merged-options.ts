// What the merged policy's own options for a plugin mean for an export. No value is shown, since it goes to CI logs.
import { basename, dirname, resolve } from 'node:path'
import { DROP_IN_FOLDER, layoutOf, MANAGED_FILE } from '../policy/places.ts'
import { asObject, type Settings } from '../policy/settings.ts'
import { expectationMissed } from '../product/options.ts'
import { isCarryover, type PluginSpec, rowOf } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { type PolicyFile, Real } from './existing/policy.ts'
import type { ExportedPlugin } from './request.ts'

/** Where a file comes against the export's pins, among settings of which the last wins. */
type Turn = 'before' | 'replaced' | 'after' | 'unknown'

function turnOf({ place, plist, registry }: PolicyFile, plugin: PluginSpec): Turn {
  const [name, ours] = [basename(place), basename(layoutOf(plugin).dropIn)]
  if (plist || registry) return 'after'
  if (name === ours) return 'replaced'
  if (basename(dirname(resolve(place))) === DROP_IN_FOLDER) return name > ours ? 'after' : 'before'
  return name === MANAGED_FILE ? 'before' : 'unknown'
}

const optionsIn = ({ settings }: PolicyFile, { id }: PluginSpec): Settings =>
  asObject(asObject(asObject(settings.pluginConfigs)[id]).options)

interface MergedOption {
  name: string
  value: unknown
  place: string
  turn: Turn
}

function checkPinned({ plugin, options }: ExportedPlugin, { name, value, place, turn }: MergedOption): string[] {
  // Lists join, so neither loses.
  if (turn === 'before' || value === options[name] || (Array.isArray(value) && Array.isArray(options[name]))) return []
  const cause = `${place} gives ${plugin.title}'s option ${name} another value, which beats this export's`
  if (turn === 'unknown') return [`${cause} if that file is a drop-in that loads after ${layoutOf(plugin).dropIn}.`]
  throw new ProblemError(`${cause}.`, `Change or remove ${name} in ${place}, then export again.`)
}

function checkUnpinned({ plugin }: ExportedPlugin, { name, value, place }: MergedOption): string[] {
  const row = rowOf(plugin, name)
  if (!row) return [`${place} sets ${name}, which is no option of ${plugin.title}'s.`]
  // The client takes a blank for no value.
  const expected = value !== '' && expectationMissed(row, value, plugin.optionRules?.[name])
  if (expected) {
    throw new ProblemError(
      `${plugin.title}'s option ${name} in ${place} is not ${expected}, so the plugin would ignore it or not load at all.`,
      `Correct or remove ${name} in ${place}, then export again.`,
    )
  }
  const isPaused = isCarryover(plugin) && name === 'compaction' && value === 'built-in'
  return isPaused ? [`${place} sets compaction to built-in, so Carryover stays paused.`] : []
}

/** Refuses a value that the plugin cannot take, and one that beats a pin. Returns notes on the rest. */
export function checkMergedOptions(exported: ExportedPlugin, layers: PolicyFile[], isDropIn: boolean): string[] {
  const { plugin, options } = exported
  const inForce = new Map<string, MergedOption>()
  for (const layer of layers) {
    const turn = isDropIn ? turnOf(layer, plugin) : 'before'
    for (const [name, given] of Object.entries(turn === 'replaced' ? {} : optionsIn(layer, plugin))) {
      if (turn !== 'after' && inForce.get(name)?.turn === 'after') continue
      inForce.set(name, { name, value: given instanceof Real ? given.value : given, place: layer.place, turn })
    }
  }
  return [...inForce.values()].flatMap((one) =>
    Object.hasOwn(options, one.name) ? checkPinned(exported, one) : checkUnpinned(exported, one),
  )
}
