import steps from '../../../templates/export/pages/plist.md?raw'
import type { Settings } from '../../policy/settings.ts'
import { holding, plistText, renderPreferences } from '../render/preferences.ts'
import { type Artifact, artifact, type Rendering } from '../rendering.ts'
import type { ExportRequest } from '../request.ts'

/** The keys and values alone, without the `plist` and `dict` around them, as Intune's preference file is. */
const fragmentOf = (text: string): string => /<dict>\n(.*)\t<\/dict>/s.exec(text)?.[1] ?? ''

export async function render(request: ExportRequest): Promise<Rendering> {
  const { plist, mode, name: merged } = request.existing ?? {}
  const isFromProfile = plist !== undefined && plist.document !== plist.holder
  const bothForms = (name: string, policy: Settings): Artifact[] => {
    const text = plistText(plist && !isFromProfile ? holding(plist.holder, policy) : policy)
    const fragment = fragmentOf(text)
    // Without a key there is nothing to upload.
    return fragment ? [artifact(`${name}.plist`, text, mode), artifact(`${name}.intune.xml`, fragment, mode)] : []
  }
  return {
    ...(await renderPreferences(request, steps, '`rollback.plist` or `rollback.intune.xml`', bothForms)),
    notes: isFromProfile
      ? [
          `A bare plist holds only the Claude Code payload of ${merged}. To keep the whole profile, export mobileconfig.`,
        ]
      : [],
  }
}
