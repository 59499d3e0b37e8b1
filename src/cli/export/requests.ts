// Reads all that the flags or a rollout file name, and gives the exports to make.

import { readUpTo } from '../../../platforms/node/files.ts'
import { nodeHost } from '../../../platforms/node/host.ts'
import { type ExistingPolicy, joined } from '../../export/existing/policy.ts'
import { readPolicyFiles, unreadable } from '../../export/existing/read.ts'
import type { ExportedPlugin, ExportRequest, Format } from '../../export/request.ts'
import { isWithin, MAX_ROLLOUT_BYTES, type PluginEntry, parseRolloutFile, wrongAt } from '../../export/rollout-file.ts'
import { checkPolicy, placeOf } from '../../policy/check/check.ts'
import type { OptionValue, Plugin } from '../../product/plugin.ts'
import { ProblemError } from '../../shared/problem.ts'
import { decode } from '../../shared/text.ts'
import { inManifestOrder, pinFault, pinnedOptions, pluginFor } from '../shared-flags.ts'
import { choicesOf, type ExportFlags } from './flags.ts'

export interface Job {
  request: ExportRequest
  out: string
  /** What the policy check said of the merged policy, short of an error. */
  warnings: string[]
}

async function mergedPolicy(paths: string[]): Promise<{ existing?: ExistingPolicy; warnings: string[] }> {
  if (paths.length === 0) return { warnings: [] }
  const files = await readPolicyFiles(paths)
  const [broken] = files.broken
  if (broken) throw new ProblemError(broken.cause, broken.fix)
  const { findings, unchecked } = await checkPolicy(nodeHost(), files)
  const lines = findings.map((one) => `${placeOf(one)}: ${one.cause} ${one.fix}`)
  const errors = lines.filter((_, index) => findings[index]?.severity === 'error')
  if (errors.length > 0)
    throw new ProblemError(errors.join('\n'), 'Nothing was written. Fix the policy, then export again.')
  return { existing: joined(files.layers), warnings: [...lines, ...unchecked] }
}

function refuseExportInPlugin(out: string, folder?: string): void {
  if (folder === undefined || !isWithin(out, folder)) return
  throw new ProblemError(
    `${out} lies in the plugin's folder ${folder}, so the next export would carry this one.`,
    "Name a folder outside the plugin's.",
  )
}

export async function jobOfFlags(format: Format, flags: ExportFlags): Promise<Job> {
  const { out, git, revision } = choicesOf(format, flags)
  refuseExportInPlugin(out, flags.plugin)
  const plugin = await pluginFor(flags.plugin)
  const plugins = [{ plugin, options: pinnedOptions(plugin, flags.option), git }]
  const { existing, warnings } = await mergedPolicy(flags.merge ?? [])
  const allowsDowngrade = flags.allowDowngrade ?? false
  return { out, warnings, request: { format, plugins, existing, revision, allowsDowngrade } }
}

/** Each plugin and each policy is put to the client, so one that several exports share is read once. */
function once<Given, Value>(read: (given: Given) => Promise<Value>): (given: Given) => Promise<Value> {
  const known = new Map<string, Promise<Value>>()
  return (given) => {
    const key = JSON.stringify(given)
    const value = known.get(key) ?? read(given)
    known.set(key, value)
    return value
  }
}

function exported(entry: PluginEntry, plugin: Plugin, others: ExportedPlugin[]): ExportedPlugin {
  const { where, options, git } = entry
  if (others.some((other) => other.plugin.name === plugin.name || other.plugin.marketplace === plugin.marketplace)) {
    throw wrongAt(where, `${plugin.id} has the name or the marketplace of an earlier plugin, and needs its own.`)
  }
  if (git && others.some((other) => other.git?.url === git.url && other.git.ref === git.ref)) {
    throw wrongAt(where, 'each plugin is a marketplace, so it needs a "source" or a "ref" of its own.')
  }
  for (const { name, value, where } of options) {
    const fault = pinFault(plugin, name, value)
    if (fault) throw wrongAt(where, `${JSON.stringify(name)} ${fault}`)
  }
  return {
    plugin,
    git,
    options: inManifestOrder(
      plugin,
      options.map(({ name, value }) => [name, value as OptionValue]),
    ),
  }
}

export async function jobsOfFile(path: string): Promise<Job[]> {
  const bytes = await readUpTo(path, MAX_ROLLOUT_BYTES).catch((error) => {
    throw unreadable(path, error, 'Give --config a rollout file.')
  })
  if (bytes.length > MAX_ROLLOUT_BYTES) {
    throw new ProblemError(
      `${path} is larger than ${MAX_ROLLOUT_BYTES / 1024} KiB, the most that a rollout file may be.`,
      'Keep the policy in files of its own, and name them in "merge".',
    )
  }
  const [pluginIn, policyIn] = [once(pluginFor), once(mergedPolicy)]
  const jobs: Job[] = []
  for (const { out, merge, plugins: entries, ...rest } of parseRolloutFile(path, decode(bytes))) {
    const plugins: ExportedPlugin[] = []
    for (const entry of entries) {
      refuseExportInPlugin(out, entry.folder)
      plugins.push(exported(entry, await pluginIn(entry.folder), plugins))
    }
    const { existing, warnings } = await policyIn(merge)
    jobs.push({ out, warnings, request: { ...rest, plugins, existing } })
  }
  return jobs
}
