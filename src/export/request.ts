import type { Pins, Plugin } from '../product/plugin.ts'
import type { ExistingPolicy } from './existing/policy.ts'

export type Format = 'script' | 'intune' | 'mobileconfig' | 'plist' | 'reg' | 'deb' | 'rpm' | 'ansible' | 'server'

export interface ExportedPlugin {
  plugin: Plugin
  /** The options to pin. */
  options: Pins
  /** For `server`: where its marketplace will be pushed, and the branch or tag that machines follow. */
  git?: { url: string; ref?: string }
}

/** All that an export depends on: the same request gives the same bytes. */
export interface ExportRequest {
  format: Format
  plugins: ExportedPlugin[]
  /** What `--merge` named. */
  existing?: ExistingPolicy
  /** For `deb` and `rpm`. */
  revision: number
  /** Whether the installers may replace a newer version. */
  allowsDowngrade: boolean
}

/** One plugin's part of a request. */
export type PluginRequest = Omit<ExportRequest, 'plugins'> & ExportedPlugin

export const partsOf = ({ plugins, ...rest }: ExportRequest): PluginRequest[] =>
  plugins.map((one) => ({ ...rest, ...one }))

/** Where a plugin's files lie in the export: at the top, unless there are several plugins. */
export const subfolderOf = ({ plugins }: ExportRequest, { slug }: Plugin): string =>
  plugins.length > 1 ? `${slug}/` : ''
