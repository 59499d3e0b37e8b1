// Turns the flags of `carryover export` into values, or says which is wrong.
import { DOWNGRADE_FAULTS, FORMATS, isPackage } from '../../export/formats.ts'
import type { ExportedPlugin, Format } from '../../export/request.ts'
import { refFault, urlFault } from '../../export/request.ts'
import { UsageError } from '../command.ts'

export interface ExportFlags {
  config?: string
  out?: string
  merge?: string[]
  /** False with `--no-existing-policy`. */
  existingPolicy: boolean
  plugin?: string
  source?: string
  ref?: string
  option?: string[]
  revision?: string
  allowDowngrade?: boolean
  check?: boolean
  dryRun?: boolean
  json?: boolean
}

interface Choices {
  out: string
  git?: ExportedPlugin['git']
  revision: number
}

function checkExistingPolicy(format: Format, { merge, existingPolicy }: ExportFlags): void {
  if (merge !== undefined && !existingPolicy) throw new UsageError('give --merge or --no-existing-policy, not both.')
  if (FORMATS[format].carrier === 'drop-in' || merge !== undefined || !existingPolicy) return
  throw new UsageError(
    `a "${format}" export replaces or hides the fleet's whole Claude Code policy. ` +
      'Give that policy with --merge FILE, or say --no-existing-policy.',
  )
}

function gitOf(format: Format, { source: url, ref }: ExportFlags): Choices['git'] {
  if (format !== 'server') {
    if (url === undefined && ref === undefined) return undefined
    const flag = url === undefined ? '--ref' : '--source'
    throw new UsageError(`${flag} is for the "server" format; "${format}" carries the plugin's files itself.`)
  }
  if (url === undefined) throw new UsageError('"server" needs --source GIT_URL: where you will push the marketplace.')
  if (urlFault(url)) throw new UsageError(`--source ${urlFault(url)}`)
  if (ref !== undefined && refFault(ref)) throw new UsageError(`--ref ${refFault(ref)}`)
  return { url, ref }
}

function revisionOf(format: Format, text: string | undefined): number {
  if (text === undefined) return 1
  if (!isPackage(format)) throw new UsageError('--revision is for the "deb" and "rpm" formats.')
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text)
  throw new UsageError('--revision must be a whole number from 1.')
}

export function choicesOf(format: Format, flags: ExportFlags): Choices {
  if (!flags.out) throw new UsageError('--out must name a folder.')
  checkExistingPolicy(format, flags)
  const fault = flags.allowDowngrade && DOWNGRADE_FAULTS[format]
  if (fault) throw new UsageError(`--allow-downgrade ${fault}`)
  return { out: flags.out, git: gitOf(format, flags), revision: revisionOf(format, flags.revision) }
}

/** A flag beside a rollout file would make exports that the file does not give. */
export function checkAlone(format: Format | undefined, flags: ExportFlags): void {
  const { config, check, dryRun, json, existingPolicy, ...others } = flags
  if (format === undefined && existingPolicy && Object.keys(others).length === 0) return
  throw new UsageError('with --config, the file says what to export. Only --check, --dry-run and --json go with it.')
}
