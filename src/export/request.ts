import type { Pins, Plugin } from '../product/plugin.ts'
import type { ExistingPolicy } from './existing/policy.ts'

export type Format = 'script' | 'intune' | 'mobileconfig' | 'plist' | 'reg' | 'deb' | 'rpm' | 'ansible' | 'server'

/** All that an export depends on: the same request gives the same bytes. */
export interface Request {
  format: Format
  plugin: Plugin
  /** The options to pin. */
  options: Pins
  /** What `--merge` named. */
  existing?: ExistingPolicy
  /** For `server`: where the marketplace will be pushed. */
  gitUrl?: string
  /** For `deb` and `rpm`. */
  revision: number
}
