import { NAME, PLUGIN_ID, VERSION } from './identity.ts'
import { OPTION_ROWS, OPTION_RULES, type OptionRow, type OptionRule } from './options.ts'

/** All that settings, routes and checks need to know of a plugin: Carryover, or the one that `--plugin` names. */
export interface PluginSpec {
  name: string
  marketplace: string
  /** `NAME@MARKETPLACE`, as settings spell it. */
  id: string
  /** Names its folders, its drop-in and its packages. */
  slug: string
  /** For a sentence. */
  title: string
  version: string
  /** The manifest's `userConfig`. */
  options: Readonly<Record<string, OptionRow>>
  /** What a value must be, beyond what its row can say. */
  optionRules?: Readonly<Record<string, OptionRule>>
  isMod: boolean
  /** Whether it is a mod or has command hooks. */
  hasHooks: boolean
  /** The events that it hooks, and that the guard withholds from a user's install. */
  guardedEvents: readonly string[]
  /** Those hooks, for a sentence. */
  guardedHooks: string
}

/** By path relative to the plugin's folder, with forward slashes, in the order to write them. */
export type PluginFiles = ReadonlyMap<string, Uint8Array>

/** A plugin with its files. Their folder is its marketplace too. */
export interface Plugin extends PluginSpec {
  files: PluginFiles
  /** The files that have the run bit. */
  executables: ReadonlySet<string>
}

export type OptionValue = string | number | boolean | readonly string[]

/** Option values that an install sets. */
export type Pins = Readonly<Record<string, OptionValue>>

export const CARRYOVER: PluginSpec = {
  name: NAME,
  marketplace: NAME,
  id: PLUGIN_ID,
  slug: NAME,
  title: 'Carryover',
  version: VERSION,
  options: OPTION_ROWS,
  optionRules: OPTION_RULES,
  isMod: true,
  hasHooks: true,
  guardedEvents: ['session.compact', 'http.fetch'],
  guardedHooks: 'the compaction hook',
}

export const rowOf = ({ options }: PluginSpec, name: string): OptionRow | undefined =>
  Object.hasOwn(options, name) ? options[name] : undefined

export const isCarryover = ({ name }: PluginSpec): boolean => name === NAME

/** The prefix keeps another plugin's name from meeting a folder, drop-in or package that a machine has already. */
export const slugOf = (name: string): string => (name === NAME ? NAME : `${NAME}-${name}`)

export const isSlug = (name: string): boolean => name === NAME || name.startsWith(`${NAME}-`)

/** A `carryover` command line for this plugin, in quotes, for a sentence. */
export const commandFor = (plugin: PluginSpec, words: string): string =>
  `"carryover ${words}${isCarryover(plugin) ? '' : ' --plugin DIR'}"`
