import type { Layer } from '../../policy/diagnosis.ts'
import { inForce } from '../../policy/in-force.ts'
import type { Settings } from '../../policy/settings.ts'
import type { RegFile } from './reg-file.ts'

/** A property list, and the dictionary in it that holds Claude Code's keys. */
export interface PlistFile {
  document: Settings
  /** The document itself, unless that is a profile. */
  holder: Settings
}

/** One file of a fleet's policy. Its settings have the file's own types: a property list's may be dates and `Real`s. */
export interface PolicyFile extends Layer {
  bytes: Uint8Array
  /** The decoded file, whatever its kind. A binary property list has none. */
  text?: string
  /** Whether some users may not read it. It may then hold secrets. */
  isPrivate: boolean
  plist?: PlistFile
  registry?: RegFile
}

/** A fleet's policy as its admin has it. */
export interface ExistingPolicy {
  /** In the order in which they join. */
  layers: PolicyFile[]
  /** Their paths, for a sentence. */
  name: string
  /** The mode for files that repeat this policy: they are no easier to read than it is. */
  mode: number
  settings: Settings
  /** The first property list and the first .reg file, whose other content an export of the same kind keeps. */
  plist?: PlistFile
  registry?: RegFile
}

/** Joins the files as Claude Code joins drop-ins. One file alone keeps its spelling. */
export function joined(layers: PolicyFile[]): ExistingPolicy {
  const [only, ...others] = layers
  return {
    layers,
    name: layers.map(({ place }) => place).join(' + '),
    mode: layers.some(({ isPrivate }) => isPrivate) ? 0o600 : 0o644,
    settings: only && others.length === 0 ? only.settings : inForce(layers),
    plist: layers.find(({ plist }) => plist)?.plist,
    registry: layers.find(({ registry }) => registry)?.registry,
  }
}

/** A property list's `<real>`. As a plain number, 48.0 would be written back as the integer 48. */
export class Real {
  readonly value: number

  constructor(value: number) {
    this.value = value
  }

  toJSON(): number {
    return this.value
  }

  toString(): string {
    return Object.is(this.value, -0) ? '-0' : String(this.value)
  }
}
