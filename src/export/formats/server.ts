import { createHash } from 'node:crypto'
import gitCaution from '../../../templates/export/pages/caution-git.md?raw'
import steps from '../../../templates/export/pages/server.md?raw'
import type { MarketplaceSource } from '../../plan/entries.ts'
import { forGit } from '../../plan/version.ts'
import { marketplaceIn } from '../../plan/without-entries.ts'
import { MANAGED_FILE } from '../../policy/places.ts'
import { asObject, jsonText, type Settings, spellingIn } from '../../policy/settings.ts'
import { isCarryover } from '../../product/plugin.ts'
import { ProblemError } from '../../shared/problem.ts'
import { rollbackOf, wholeDelivery } from '../delivery.ts'
import { filled } from '../render/install.ts'
import { assertFits } from '../render/values.ts'
import { type Artifact, artifact, CHECKSUMS, filesOfEach, type Rendering } from '../rendering.ts'
import { type ExportedPlugin, type ExportRequest, refFault, subfolderOf } from '../request.ts'

/** Without a ref of its own, the export keeps the merged policy's: dropping it would send every push to everyone. */
function gitSource(
  { existing }: ExportRequest,
  { plugin, git }: ExportedPlugin,
): MarketplaceSource & { source: 'git' } {
  const { ref = asObject(asObject(marketplaceIn(plugin, existing?.settings ?? {})).source).ref, url = '' } = git ?? {}
  if (ref === undefined) return { source: 'git', url }
  if (typeof ref === 'string' && !refFault(ref)) return { source: 'git', url, ref }
  throw new ProblemError(
    `The ref of the marketplace ${plugin.marketplace} in ${existing?.name} is no branch or tag.`,
    'Correct it, or give another with --ref.',
  )
}

/** Without this, machines keep the version that they first cloned. An admin's own choice stays. */
function withAutoUpdate(policy: Settings, { plugin: { marketplace } }: ExportedPlugin): Settings {
  const key = spellingIn(policy, 'extraKnownMarketplaces')
  const marketplaces = asObject(policy[key])
  const ours = asObject(marketplaces[marketplace])
  return { ...policy, [key]: { ...marketplaces, [marketplace]: { ...ours, autoUpdate: ours.autoUpdate ?? true } } }
}

/** What a push takes, so that a file which strays into the marketplace reaches no machine. */
const FILE_LIST = 'marketplace-files.txt'

async function marketplaceFiles({ plugin }: ExportedPlugin): Promise<Artifact[]> {
  const { files, executables } = await forGit(plugin)
  return [
    artifact(FILE_LIST, `${[...files.keys()].join('\n')}\n`),
    ...[...files].map(([name, bytes]) => artifact(`marketplace/${name}`, bytes, executables.has(name) ? 0o755 : 0o644)),
  ]
}

/**
 * One line, so that no shell goes on after a failed step. `ls` fails beside a `marketplace` that is not an export's.
 * The history stays out of the export, which may itself be committed. sh and PowerShell both know `$HOME`.
 */
function pushCommand(request: ExportRequest, one: ExportedPlugin): string {
  const { url, ref = 'main' } = gitSource(request, one)
  const { title, slug, version } = one.plugin
  const branch = createHash('sha256').update(`${url} ${ref}`).digest('hex').slice(0, 8)
  const history = `"$HOME/.cache/carryover/${slug}-${branch}.git"`
  const git = `git -C ${subfolderOf(request, one.plugin)}marketplace --git-dir ${history} --work-tree .`
  const commands = [
    `ls ${CHECKSUMS}`,
    `git init --bare -b ${ref} ${history}`,
    `${git} read-tree --empty`,
    `${git} --literal-pathspecs add -f --pathspec-from-file ../${FILE_LIST}`,
    // After a failed push, the line is pasted again with nothing new to commit.
    `${git} commit --allow-empty -m '${title} ${version}'`,
    `${git} push '${url}' ${ref}`,
  ]
  return `For ${title}:\n\n    ${commands.join(' && ')}`
}

export async function render(request: ExportRequest): Promise<Rendering> {
  const { existing, plugins } = request
  const where = { audience: 'every platform', place: 'server-managed settings' }
  const merged = wholeDelivery(request, where, (one) => gitSource(request, one))
  const delivery = { ...merged, after: plugins.reduce(withAutoUpdate, merged.after) }
  const rollback = rollbackOf(delivery)
  const policyFile = (name: string, policy: Settings): Artifact => {
    assertFits(policy, 'JSON')
    return artifact(name, jsonText(policy), existing?.mode)
  }
  const updates = plugins.map(
    ({ plugin }) => `claude plugin marketplace update ${plugin.marketplace} && claude plugin update ${plugin.id}`,
  )
  return {
    files: [
      policyFile(MANAGED_FILE, delivery.after),
      ...(rollback ? [policyFile('rollback.json', rollback)] : []),
      ...(await filesOfEach(request, marketplaceFiles)),
    ],
    deliveries: [delivery],
    steps: filled(steps, {
      push: plugins.map((one) => pushCommand(request, one)).join('\n\n'),
      fromGit: plugins.some(({ plugin }) => isCarryover(plugin)) ? `\n${gitCaution}` : '',
      update: `    ${updates.join(' && ')}`,
      rollback: rollback ? 'Paste `rollback.json` into the console.' : "Empty the console's settings.",
    }),
  }
}
