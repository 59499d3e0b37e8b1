import steps from '../../../templates/export/pages/server.md?raw'
import { jsonText } from '../../plan/json.ts'
import { MANAGED_FILE } from '../../plan/layout.ts'
import { quote } from '../../plan/shell.ts'
import type { Settings } from '../../policy/settings.ts'
import { assertFits } from '../render/fits.ts'
import { filled } from '../render/slots.ts'
import { type Artifact, artifact, type Rendering } from '../rendering.ts'
import { replacement } from '../replacement.ts'
import type { Request } from '../request.ts'

export async function render(request: Request): Promise<Rendering> {
  const { gitUrl: url = '', existing, plugin } = request
  const delivery = replacement(request, 'every platform', 'server-managed settings', { source: 'git', url })
  const policyFile = (name: string, policy: Settings): Artifact => {
    assertFits(policy, 'JSON')
    return artifact(name, jsonText(policy), existing?.mode)
  }
  return {
    files: [
      policyFile(MANAGED_FILE, delivery.after),
      ...(delivery.before ? [policyFile('rollback.json', delivery.before)] : []),
      ...[...plugin].map(([name, bytes]) => artifact(`marketplace/${name}`, bytes)),
      // Git for Windows would otherwise change the line ends of what it clones.
      artifact('marketplace/.gitattributes', '* -text\n'),
    ],
    deliveries: [delivery],
    steps: filled(steps, { url: quote(url) }),
  }
}
