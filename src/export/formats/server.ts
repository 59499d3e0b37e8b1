import steps from '../../../templates/export/pages/server.md?raw'
import { MANAGED_FILE } from '../../plan/layout.ts'
import { quote } from '../../plan/shell.ts'
import { asObject, jsonText, type Settings, spellingIn } from '../../policy/settings.ts'
import { NAME } from '../../product/identity.ts'
import { assertFits } from '../render/fits.ts'
import { filled } from '../render/slots.ts'
import { type Artifact, artifact, type Rendering } from '../rendering.ts'
import { replacement } from '../replacement.ts'
import type { Request } from '../request.ts'

/** Without this, machines keep the version that they first cloned. An admin's own choice stays. */
function withAutoUpdate(policy: Settings): Settings {
  const key = spellingIn(policy, 'extraKnownMarketplaces')
  const marketplaces = asObject(policy[key])
  const ours = asObject(marketplaces[NAME])
  return { ...policy, [key]: { ...marketplaces, [NAME]: { ...ours, autoUpdate: ours.autoUpdate ?? true } } }
}

export async function render(request: Request): Promise<Rendering> {
  const { gitUrl: url = '', existing, plugin } = request
  const merged = replacement(request, 'every platform', 'server-managed settings', { source: 'git', url })
  const delivery = { ...merged, after: withAutoUpdate(merged.after) }
  const policyFile = (name: string, policy: Settings): Artifact => {
    assertFits(policy, 'JSON')
    return artifact(name, jsonText(policy), existing?.mode)
  }
  return {
    files: [
      policyFile(MANAGED_FILE, delivery.after),
      ...(delivery.before ? [policyFile('rollback.json', delivery.before)] : []),
      ...[...plugin.files].map(([name, bytes]) => artifact(`marketplace/${name}`, bytes)),
      // Git for Windows would otherwise change the line ends of what it clones.
      artifact('marketplace/.gitattributes', '* -text\n'),
    ],
    deliveries: [delivery],
    steps: filled(steps, { url: quote(url) }),
  }
}
