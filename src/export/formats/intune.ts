import { windows } from '../../../platforms/windows.ts'
import steps from '../../../templates/export/pages/intune.md?raw'
import { dropInDelivery } from '../delivery.ts'
import { filledFor } from '../render/install.ts'
import { powershellScripts, scriptNoun } from '../render/powershell-scripts.ts'
import type { Rendering } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'

export async function render(request: PluginRequest): Promise<Rendering> {
  return {
    files: await powershellScripts(request, 'plugin and drop-in'),
    deliveries: [dropInDelivery(request, windows)],
    steps: filledFor(request, steps, { noun: scriptNoun(request.plugin) }),
  }
}
