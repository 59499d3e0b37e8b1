import { linux } from '../../../platforms/linux.ts'
import { macos } from '../../../platforms/macos.ts'
import steps from '../../../templates/export/pages/script.md?raw'
import { dropInDelivery } from '../delivery.ts'
import { filledFor } from '../render/install.ts'
import { shellScripts } from '../render/shell-scripts.ts'
import type { Rendering } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'

export async function render(request: PluginRequest): Promise<Rendering> {
  return {
    files: await shellScripts(request, 'plugin and drop-in'),
    deliveries: [macos, linux].map((platform) => dropInDelivery(request, platform)),
    steps: filledFor(request, steps),
  }
}
