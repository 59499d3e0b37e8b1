// Turns `--plugin`, `--option`, `--root` and `--platform` into values, or says which is wrong.
import { type NodeHost, nodeHost } from '../../platforms/node/host.ts'
import type { PlatformName } from '../../platforms/platform.ts'
import { bundledPlugin, loadPlugin, readPluginSpec } from '../install/load-plugin.ts'
import { expectationMissed, type OptionRow } from '../product/options.ts'
import { CARRYOVER, type OptionValue, type Pins, type Plugin, type PluginSpec, rowOf } from '../product/plugin.ts'
import { UsageError } from './command.ts'

/** The plugin in this folder, or Carryover. This machine's client validates it, whichever machine it is for. */
export async function pluginFor(folder?: string): Promise<Plugin> {
  return folder === undefined ? bundledPlugin() : loadPlugin(nodeHost(), named(folder))
}

/** The same from the manifests alone, which takes no client. */
export const specFor = async (folder?: string): Promise<PluginSpec> =>
  folder === undefined ? CARRYOVER : readPluginSpec(nodeHost(), named(folder))

function named(folder: string): string {
  if (folder === '') throw new UsageError('--plugin needs a folder.')
  return folder
}

/** Why this option cannot be pinned to this value, as the end of a sentence that starts with its name. */
export function pinFault(plugin: PluginSpec, name: string, value: unknown): string | undefined {
  const row = rowOf(plugin, name)
  if (!row) return `is no option of ${plugin.title}'s. ${optionList(plugin)}`
  if (row.sensitive) return 'is a secret, which Claude Code keeps out of settings files. Each user sets it in /plugin.'
  const expected = expectationMissed(row, value, plugin.optionRules?.[name])
  return expected && `is ${JSON.stringify(value)}, but must be ${expected}.`
}

function optionList({ options }: PluginSpec): string {
  const names = Object.keys(options)
  return names.length > 0 ? `The options are ${names.join(', ')}.` : 'The plugin has no options.'
}

function typed({ type }: OptionRow, text: string): OptionValue {
  if (type === 'number' && /^-?\d+(?:\.\d+)?$/.test(text)) return Number(text)
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true'
  return text
}

/** The pins in the manifest's order, so that the order of the flags changes nothing. A list takes a flag for each item. */
export function pinnedOptions(plugin: PluginSpec, pairs: string[] = []): Pins {
  const given = new Map<string, OptionValue>()
  for (const pair of pairs) {
    const [, name = pair, text] = /^([^=]*)=(.*)$/s.exec(pair) ?? []
    const row = rowOf(plugin, name)
    if (!row) throw new UsageError(`there is no option "${name}". ${optionList(plugin)}`)
    if (text === undefined) throw new UsageError(`--option ${name} needs a value: --option ${name}=VALUE.`)
    const earlier = given.get(name)
    if (earlier !== undefined && !Array.isArray(earlier)) throw new UsageError(`--option ${name} is given twice.`)
    const value = row.multiple ? [...(earlier ?? []), text] : typed(row, text)
    const fault = pinFault(plugin, name, value)
    if (fault) throw new UsageError(`--option ${name} ${fault}`)
    given.set(name, value)
  }
  return inManifestOrder(plugin, [...given])
}

export function inManifestOrder(plugin: PluginSpec, pins: [string, OptionValue][]): Pins {
  const order = Object.keys(plugin.options)
  return Object.fromEntries(pins.toSorted(([one], [other]) => order.indexOf(one) - order.indexOf(other)))
}

export interface ImageFlags {
  root?: string
  platform?: PlatformName
}

/** The machine that `--root` and `--platform` name, or this one. */
export function hostFor({ root, platform }: ImageFlags): NodeHost {
  if (platform && root === undefined) throw new UsageError('--platform describes an image, so it needs --root DIR.')
  if (root === '') throw new UsageError('--root needs a folder.')
  return nodeHost({ root, platform })
}
