import { linux } from '../../../platforms/linux.ts'
import { macos } from '../../../platforms/macos.ts'
import absent from '../../../templates/export/ansible/absent.yml?raw'
import defaults from '../../../templates/export/ansible/defaults.yml?raw'
import main from '../../../templates/export/ansible/main.yml?raw'
import playbook from '../../../templates/export/ansible/playbook.yml?raw'
import present from '../../../templates/export/ansible/present.yml?raw'
import steps from '../../../templates/export/pages/ansible.md?raw'
import { NAME } from '../../product/identity.ts'
import { dropInDelivery } from '../delivery.ts'
import { dropInFile, filledFor } from '../render/install.ts'
import { checkScript, inspectScript, installScript, uninstallScript } from '../render/shell-scripts.ts'
import { artifact, below, type Rendering } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'

/** By what `uname -s` prints. */
const SYSTEMS = { Darwin: macos, Linux: linux }

export async function render(request: PluginRequest): Promise<Rendering> {
  const role = request.plugin.slug.replaceAll('-', '_')
  const text = (template: string): string =>
    filledFor(request, template, {
      role,
      suffix: role.slice(NAME.length),
      allowsDowngrade: String(request.allowsDowngrade),
    })
  // Ansible expands `$` and `{{` in a file's name, so a script carries the plugin. It reads no file's content as a template.
  const files = await Promise.all([
    inspectScript(request),
    installScript(request, 'plugin'),
    checkScript(request),
    uninstallScript(request),
    ...Object.entries(SYSTEMS).map(([system, platform]) =>
      artifact(`drop-in-${system}.json`, dropInFile(request, platform).after),
    ),
  ])
  return {
    files: [
      artifact(`${role}.yml`, text(playbook)),
      ...below(`roles/${role}/`, [
        artifact('defaults/main.yml', text(defaults)),
        ...Object.entries({ main, present, absent }).map(([name, tasks]) => artifact(`tasks/${name}.yml`, text(tasks))),
        ...below('files/', files),
      ]),
    ],
    deliveries: Object.values(SYSTEMS).map((platform) => dropInDelivery(request, platform)),
    steps: text(steps),
  }
}
