import { linux } from '../../../platforms/linux.ts'
import { macos } from '../../../platforms/macos.ts'
import steps from '../../../templates/export/pages/script.md?raw'
import { dropInDelivery } from '../plans.ts'
import { shellScripts } from '../render/shell-scripts.ts'
import { filled } from '../render/slots.ts'
import type { Rendering } from '../rendering.ts'
import type { Request } from '../request.ts'

export async function render(request: Request): Promise<Rendering> {
  return {
    files: await shellScripts(request, 'plugin and drop-in'),
    deliveries: [macos, linux].map((platform) => dropInDelivery(request, platform)),
    steps: filled(steps),
  }
}
