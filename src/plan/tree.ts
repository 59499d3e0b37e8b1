import type { Machine, Stat } from '../../platforms/machine.ts'
import { asUserSees, type Host } from '../../platforms/platform.ts'
import { MAX_SETTINGS_BYTES, parseSettings } from '../policy/parse.ts'
import { type Layout, layoutOf } from '../policy/places.ts'
import { describeBadFile } from '../policy/read-layer.ts'
import type { Settings } from '../policy/settings.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { decode } from '../shared/text.ts'
import { encodeLike, isSameContent } from './bytes.ts'
import type { Change, Content, Plan } from './plan.ts'
import { rewrite } from './rewrite.ts'

export interface SettingsFile {
  /** Relative to the tree. */
  path: string
  content: Content
  settings: Settings
}

/** The managed folder or the user's config folder, read by the relative paths that one plugin's plans use. */
export class Tree {
  readonly host: Host
  readonly scope: Plan['scope']
  readonly folder: string
  readonly plugin: PluginSpec
  readonly layout: Layout
  /** Relative to the tree. */
  readonly pluginFolder: string
  readonly #machine: Machine

  constructor(host: Host, scope: Plan['scope'], plugin: PluginSpec) {
    this.host = host
    this.scope = scope
    this.plugin = plugin
    this.layout = layoutOf(plugin)
    this.pluginFolder = this.layout.pluginFolder[scope]
    this.#machine = scope === 'user' ? asUserSees(host) : host.machine
    this.folder = scope === 'user' ? host.configFolder : host.platform.managedFolder
  }

  pathOf(path: string): string {
    return path === '.' ? this.folder : this.host.platform.join(this.folder, path)
  }

  plan(changes: Change[]): Plan {
    return { scope: this.scope, folder: this.folder, changes }
  }

  /** Undefined for what is missing or cannot be looked at. */
  stat(path: string): Promise<Stat | undefined> {
    return this.#machine.stat(this.pathOf(path)).catch(() => undefined)
  }

  /** For files that we can do without or make again: null unless it is a readable file of a sane size. */
  async peek(path: string, mostBytes?: number): Promise<Content> {
    return this.#read(path, mostBytes).catch(() => null)
  }

  /** The same for a JSON object. */
  async peekSettings(path: string): Promise<Settings | undefined> {
    const content = await this.peek(path)
    const parsed = content && parseSettings(decode(content))
    return parsed && 'settings' in parsed ? parsed.settings : undefined
  }

  /** Empty for what is missing or cannot be listed. */
  async list(path: string): Promise<string[]> {
    return (await this.#machine.list(this.pathOf(path)).catch(() => undefined)) ?? []
  }

  /** A file that we may edit. Throws unless every byte of it can be kept. */
  async settingsFile(path: string): Promise<SettingsFile> {
    const content = await this.#read(path)
    if (!content) return { path, content, settings: {} }
    const text = decode(content)
    const parsed = parseSettings(text)
    if (!('settings' in parsed)) {
      throw new ProblemError(
        `${describeBadFile({ place: this.pathOf(path), ...parsed })}.`,
        'Fix the file, then try again.',
      )
    }
    if (!isSameContent(encodeLike(content, text), content)) {
      throw new ProblemError(`${this.pathOf(path)} is not valid UTF-8 or UTF-16.`, 'Save it as UTF-8, then try again.')
    }
    return { path, content, settings: parsed.settings }
  }

  /** The file's bytes once it holds `wanted`. */
  edited({ path, content }: SettingsFile, wanted: Settings): Uint8Array {
    const original = content ?? new Uint8Array()
    const bytes = encodeLike(original, rewrite(decode(original), wanted))
    if (bytes.length <= MAX_SETTINGS_BYTES) return bytes
    throw new ProblemError(
      `With ${this.plugin.title}'s entries, ${this.pathOf(path)} would pass the 2 MiB that Claude Code reads.`,
      this.scope === 'managed' ? 'Use --target drop-in.' : 'Shorten the file, then try again.',
    )
  }

  async #read(path: string, mostBytes = MAX_SETTINGS_BYTES): Promise<Content> {
    const place = this.pathOf(path)
    const unreadable = (): never => {
      throw new ProblemError(`${place} cannot be read.`, 'Check its owner and mode, then try again.')
    }
    const stat = await this.#machine.stat(place).catch(unreadable)
    if (!stat) return null
    if (stat.kind !== 'file') throw new ProblemError(`${place} is not a file.`, 'Move it away, then try again.')
    if (stat.size > mostBytes) throw new ProblemError(`${place} is over 2 MiB.`, 'Shorten it, then try again.')
    return (await this.#machine.read(place).catch(unreadable)) ?? null
  }
}
