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

/** A URL from which machines clone a plugin, or its `user@host:path` form. */
const GIT_URL = /^(?:(?:https?|ssh|file):\/\/|\w[\w.-]*@[\w.-]+:)[^\s\p{C}]+$/u
/** After the user's name, or in its place, as GitHub and GitLab take an access token. */
const PASSWORD = /^(?:\w+:\/\/[^/@]*:[^/]*|https?:\/\/(?:gh[a-z]_|github_pat_|glpat-|\w{32})[^/]*)@/
const REF = /^(?!.*(?:\.\.|\/[./]|\.lock(?:\/|$)))\w(?:[\w./+-]{0,198}[\w+-])?$/

// Each fault is the end of a sentence that starts with the flag or the key.

export function urlFault(url: string): string | undefined {
  if (PASSWORD.test(url)) return 'holds a password or a token, which every user would get. Leave it out.'
  if (!GIT_URL.test(url)) return 'must be a git URL, such as https://HOST/PATH.git or git@HOST:PATH.git.'
  // No one way to quote it serves both sh and PowerShell, in the command that pushes there.
  if (/['‘-‛]/.test(url)) return 'holds a quote mark. Percent-encode it, as %27.'
  return url.includes('#') ? 'holds a "#". Give the branch or tag as the ref.' : undefined
}

export const refFault = (ref: string): string | undefined =>
  REF.test(ref) ? undefined : 'must name a branch or a tag, such as stable or v1.2.'
