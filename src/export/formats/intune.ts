import { windows } from '../../../platforms/windows.ts'
import steps from '../../../templates/export/pages/intune.md?raw'
import { dropInDelivery } from '../plans.ts'
import { powershellScripts } from '../render/powershell-scripts.ts'
import { filled } from '../render/slots.ts'
import type { Rendering } from '../rendering.ts'
import type { Request } from '../request.ts'

export async function render(request: Request): Promise<Rendering> {
  return {
    files: await powershellScripts(request, 'plugin and drop-in'),
    deliveries: [dropInDelivery(request, windows)],
    steps: filled(steps),
  }
}
