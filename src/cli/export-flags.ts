// Turns the flags of `carryover export` into values, or says which is wrong.
import { FORMATS } from '../export/formats.ts'
import type { Format, Request } from '../export/request.ts'
import { CARRYOVER } from '../product/plugin.ts'
import { UsageError } from './errors.ts'
import { pinnedOptions } from './plugin-flags.ts'

export interface ExportFlags {
  out: string
  merge?: string[]
  /** False with `--no-existing-policy`. */
  existingPolicy: boolean
  source?: string
  option?: string[]
  revision?: string
  dryRun?: boolean
}

/** A URL that git clones, or its `user@host:path` form. */
const GIT_URL = /^(?:(?:https?|ssh|file):\/\/|\w[\w.-]*@[\w.-]+:)[^\s\p{C}]+$/u
/** After the user's name, or in its place, as GitHub and GitLab take an access token. */
const PASSWORD = /^(?:\w+:\/\/[^/@]*:[^/]*|https?:\/\/(?:gh[a-z]_|github_pat_|glpat-|\w{32})[^/]*)@/

function checkExistingPolicy(format: Format, { merge, existingPolicy }: ExportFlags): void {
  if (merge !== undefined && !existingPolicy) throw new UsageError('give --merge or --no-existing-policy, not both.')
  if (FORMATS[format].carrier === 'drop-in' || merge !== undefined || !existingPolicy) return
  throw new UsageError(
    `a "${format}" export replaces or hides the fleet's whole Claude Code policy. ` +
      'Give that policy with --merge FILE, or say --no-existing-policy.',
  )
}

function gitUrlOf(format: Format, url: string | undefined): string | undefined {
  if (format !== 'server') {
    if (url === undefined) return undefined
    throw new UsageError(`--source is for the "server" format; "${format}" carries the plugin's files itself.`)
  }
  if (url === undefined) throw new UsageError('"server" needs --source GIT_URL: where you will push the marketplace.')
  if (PASSWORD.test(url))
    throw new UsageError('--source holds a password or a token, which every user would get. Leave it out.')
  if (GIT_URL.test(url)) return url
  throw new UsageError('--source must be a git URL, such as https://HOST/PATH.git or git@HOST:PATH.git.')
}

function revisionOf(format: Format, text: string | undefined): number {
  if (text === undefined) return 1
  if (format !== 'deb' && format !== 'rpm') throw new UsageError('--revision is for the "deb" and "rpm" formats.')
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text)
  throw new UsageError('--revision must be a whole number from 1.')
}

export function choicesOf(format: Format, flags: ExportFlags): Omit<Request, 'plugin' | 'existing'> {
  if (flags.out === '') throw new UsageError('--out must name a folder.')
  checkExistingPolicy(format, flags)
  return {
    format,
    options: pinnedOptions(CARRYOVER, flags.option),
    gitUrl: gitUrlOf(format, flags.source),
    revision: revisionOf(format, flags.revision),
  }
}
