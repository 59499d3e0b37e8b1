import { PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import companion from '../../../templates/export/pages/companion-macos.md?raw'
import steps from '../../../templates/export/pages/plist.md?raw'
import type { Settings } from '../../policy/settings.ts'
import { plistFragment, plistText } from '../render/plist-text.ts'
import { holding, preferencesDelivery } from '../render/preferences.ts'
import { shellScripts } from '../render/shell-scripts.ts'
import { filled } from '../render/slots.ts'
import { type Artifact, artifact, type Rendering } from '../rendering.ts'
import type { Request } from '../request.ts'

export async function render(request: Request): Promise<Rendering> {
  const { plist, mode, name: path } = request.existing ?? {}
  const isFromProfile = plist !== undefined && plist.document !== plist.holder
  const delivery = preferencesDelivery(request)
  const bothForms = (name: string, policy: Settings): Artifact[] => {
    const text = plistText(plist && !isFromProfile ? holding(plist.holder, policy) : policy)
    return [artifact(`${name}.plist`, text, mode), artifact(`${name}.intune.xml`, plistFragment(text), mode)]
  }
  return {
    files: [
      ...bothForms(PREFERENCE_DOMAIN, delivery.after),
      ...(delivery.before ? bothForms('rollback', delivery.before) : []),
      ...(await shellScripts(request, 'plugin')),
    ],
    deliveries: [delivery],
    steps: filled(steps, { companion: filled(companion).trimEnd() }),
    notes: isFromProfile
      ? [`A bare plist holds only the Claude Code payload of ${path}. To keep the whole profile, export mobileconfig.`]
      : [],
  }
}
