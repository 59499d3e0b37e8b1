// Reads a rollout file: the JSONC in which an admin keeps all that `export` needs. Every refusal names its line.
import { dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { type Node, type ParseError, parseTree } from 'jsonc-parser'
import { NAME } from '../product/identity.ts'
import { ProblemError } from '../shared/problem.ts'
import { DOWNGRADE_FAULTS, FORMATS, isPackage } from './formats.ts'
import type { ExportedPlugin, Format } from './request.ts'
import { refFault, urlFault } from './request.ts'

export const MAX_ROLLOUT_BYTES = 256 * 1024

export interface PluginEntry {
  /** Left out for Carryover. */
  folder?: string
  /** `rollout.jsonc:3`, for a message. */
  where: string
  /** Only the plugin's manifest can judge them. */
  options: { name: string; value: unknown; where: string }[]
  git?: ExportedPlugin['git']
}

/** One export of the file. Its paths are ready to open. */
export interface ExportEntry {
  format: Format
  out: string
  merge: string[]
  plugins: PluginEntry[]
  revision: number
  allowsDowngrade: boolean
}

const FIX = 'Correct the rollout file and try again. Nothing was written.'

export const wrongAt = (where: string, cause: string): ProblemError => new ProblemError(`${where}: ${cause}`, FIX)

export const isWithin = (path: string, folder: string): boolean =>
  join(resolve(path), sep).startsWith(join(resolve(folder), sep))

const KINDS = { object: 'an object', array: 'a list', string: 'text', number: 'a number', boolean: 'true or false' }

/** A value in the file, under the name by which a message calls it. */
class Field {
  readonly name: string
  readonly #node: Node
  readonly #file: { path: string; text: string }

  constructor(name: string, node: Node, file: { path: string; text: string }) {
    this.name = name
    this.#node = node
    this.#file = file
  }

  get where(): string {
    const { offset } = this.#node.parent?.type === 'property' ? this.#node.parent : this.#node
    return whereIn(this.#file, offset)
  }

  refuse(fault: string): never {
    throw wrongAt(this.where, `${this.name} ${fault}`)
  }

  #as(kind: keyof typeof KINDS): Node {
    return this.#node.type === kind ? this.#node : this.refuse(`must be ${KINDS[kind]}.`)
  }

  /** An option's value. What lies deeper than a list's items is null, which no option takes. */
  plain(): unknown {
    const { type, children = [], value = null } = this.#node
    return type === 'array' ? children.map((child) => child.value ?? null) : value
  }

  text(faultOf?: (text: string) => string | undefined): string {
    const { value } = this.#as('string')
    const fault = value === '' ? 'is empty.' : faultOf?.(value)
    return fault ? this.refuse(fault) : value
  }

  /** From the rollout file's own folder, so that it means the same wherever the command runs. */
  path(text = this.text()): string {
    if (text.includes('\0')) this.refuse('is no path.')
    return isAbsolute(text) ? text : join(dirname(this.#file.path), text)
  }

  flag(): boolean {
    return this.#as('boolean').value
  }

  count(): number {
    const { value } = this.#as('number')
    return Number.isSafeInteger(value) && value > 0 ? value : this.refuse('must be a whole number from 1.')
  }

  items(): Field[] {
    return (this.#as('array').children ?? []).map((node) => new Field(`an item of ${this.name}`, node, this.#file))
  }

  /** An object's members. With `known`, any other key is refused. */
  members(known?: readonly string[]): Map<string, Field> {
    const members = new Map<string, Field>()
    for (const { children: [key, node] = [] } of this.#as('object').children ?? []) {
      if (!key || !node) continue
      const member = new Field(JSON.stringify(key.value), node, this.#file)
      if (members.has(key.value)) member.refuse('is given twice.')
      if (known && !known.includes(key.value)) member.refuse(`is no key here. The keys are ${known.join(', ')}.`)
      members.set(key.value, member)
    }
    return members
  }
}

const whereIn = ({ path, text }: { path: string; text: string }, offset: number): string =>
  `${path}:${text.slice(0, offset).split(/\r\n?|\n/).length}`

const MAX_ENTRIES = 100

/** Also keeps a large file from costing the square of its size. */
function counted<Item>(field: Field, items: Item[], least = 1): Item[] {
  if (items.length >= least && items.length <= MAX_ENTRIES) return items
  return field.refuse(`must hold ${least} to ${MAX_ENTRIES} entries.`)
}

function pluginsIn(field: Field): PluginEntry[] {
  return counted(field, [...field.members()]).map(([key, entry]) => {
    const members = entry.members(['options', 'source', 'ref'])
    const [pins, source, ref] = ['options', 'source', 'ref'].map((name) => members.get(name))
    if (ref && !source) ref.refuse('needs a "source".')
    const options = pins ? counted(pins, [...pins.members()], 0) : []
    return {
      folder: key === NAME ? undefined : entry.path(key),
      where: entry.where,
      options: options.map(([name, pin]) => ({ name, value: pin.plain(), where: pin.where })),
      git: source && { url: source.text(urlFault), ref: ref?.text(refFault) },
    }
  })
}

const pathsIn = (field: Field): string[] => counted(field, field.items(), 0).map((item) => item.path())

const formatFault = (text: string): string | undefined =>
  Object.hasOwn(FORMATS, text) ? undefined : `must be one of ${Object.keys(FORMATS).join(', ')}.`

function exportIn(entry: Field, shared: Partial<Pick<ExportEntry, 'merge' | 'plugins'>>): ExportEntry {
  const members = entry.members(['format', 'out', 'merge', 'plugins', 'revision', 'allowDowngrade'])
  const needed = (key: string): Field => members.get(key) ?? entry.refuse(`needs "${key}".`)
  const format = needed('format').text(formatFault) as Format
  const merge = members.has('merge') ? pathsIn(needed('merge')) : shared.merge
  const plugins = members.has('plugins') ? pluginsIn(needed('plugins')) : shared.plugins
  if (!merge && FORMATS[format].carrier === 'whole policy') {
    entry.refuse(
      `replaces or hides the fleet's whole policy. Name that in "merge", or say "merge": [] if there is none.`,
    )
  }
  if (!isPackage(format)) members.get('revision')?.refuse('is for the "deb" and "rpm" formats.')
  const fault = DOWNGRADE_FAULTS[format]
  if (fault) members.get('allowDowngrade')?.refuse(fault)
  if (format === 'server' && !plugins?.every(({ git }) => git)) {
    entry.refuse('is a "server" export, so each plugin needs a "source": where you will push its marketplace.')
  }
  return {
    format,
    out: needed('out').path(),
    merge: merge ?? [],
    plugins: plugins ?? [{ where: entry.where, options: [] }],
    revision: members.get('revision')?.count() ?? 1,
    allowsDowngrade: members.get('allowDowngrade')?.flag() ?? false,
  }
}

function topOf(path: string, text: string): Field {
  const errors: ParseError[] = []
  try {
    const node = parseTree(text, errors, { allowTrailingComma: true })
    if (node && errors.length === 0) return new Field('the file', node, { path, text })
  } catch {
    // Nesting deep enough to overflow the stack.
  }
  throw wrongAt(whereIn({ path, text }, errors[0]?.offset ?? 0), 'this is not JSON, even with comments allowed.')
}

export function parseRolloutFile(path: string, text: string): ExportEntry[] {
  const top = topOf(path, text)
  const members = top.members(['merge', 'plugins', 'exports'])
  const [merge, plugins] = [members.get('merge'), members.get('plugins')]
  const shared = { merge: merge && pathsIn(merge), plugins: plugins && pluginsIn(plugins) }
  const listed = members.get('exports') ?? top.refuse('needs "exports": a list of formats with their folders.')
  const exports: ExportEntry[] = []
  for (const item of counted(listed, listed.items())) {
    const entry = exportIn(item, shared)
    const other = exports.find(({ out }) => isWithin(out, entry.out) || isWithin(entry.out, out))
    if (other) item.refuse(`shares its folder with the "${other.format}" export. Give each a folder of its own.`)
    exports.push(entry)
  }
  return exports
}
