import type { Settings } from '../../policy/settings.ts'
import type { RegFile } from './reg-file.ts'

/** A property list, and the dictionary in it that holds Claude Code's keys. */
export interface PlistFile {
  document: Settings
  /** The document itself, unless that is a profile. */
  holder: Settings
}

/** A fleet's policy as its admin has it. */
export interface ExistingPolicy {
  /** As the admin named it. */
  path: string
  /** The mode for files that repeat this policy. It may hold secrets, so they are no easier to read than it is. */
  mode: number
  /** Its values have the file's own types, so those from a property list may be dates, data and `Real`s. */
  settings: Settings
  plist?: PlistFile
  registry?: RegFile
}
