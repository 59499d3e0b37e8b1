import { linux } from '../../../platforms/linux.ts'
import { macos } from '../../../platforms/macos.ts'
import absent from '../../../templates/export/ansible/absent.yml?raw'
import defaults from '../../../templates/export/ansible/defaults.yml?raw'
import main from '../../../templates/export/ansible/main.yml?raw'
import playbook from '../../../templates/export/ansible/playbook.yml?raw'
import present from '../../../templates/export/ansible/present.yml?raw'
import steps from '../../../templates/export/pages/ansible.md?raw'
import { PLUGIN_FOLDER } from '../../plan/layout.ts'
import { NAME } from '../../product/identity.ts'
import { dropInDelivery, dropInOf, installPlan, writesOf } from '../plans.ts'
import { checkScript, inspectScript } from '../render/shell-scripts.ts'
import { filled, SHARED_SUBFOLDERS } from '../render/slots.ts'
import { artifact, type Rendering } from '../rendering.ts'
import type { Request } from '../request.ts'

/** By what `uname -s` prints. */
const SYSTEMS = { Darwin: macos, Linux: linux }

export async function render(request: Request): Promise<Rendering> {
  // The slot stands inside quotes, so that the template is YAML too.
  const sharedFolders = SHARED_SUBFOLDERS.map((name) => `/${name}`).join('", "')
  const tasks = Object.entries({ main, present, absent })
  // Whatever the admin typed lies under files/, which Ansible copies without reading it as a template.
  const role = [
    artifact('defaults/main.yml', defaults),
    ...tasks.map(([name, template]) => artifact(`tasks/${name}.yml`, filled(template, { sharedFolders }))),
    ...[await inspectScript(), await checkScript(request)].map((file) => ({ ...file, path: `files/${file.path}` })),
    ...Object.entries(SYSTEMS).map(([system, platform]) =>
      artifact(`files/drop-in-${system}.json`, dropInOf(installPlan(request, platform))),
    ),
    ...writesOf(installPlan(request, linux, 'plugin')).map(({ path, bytes }) =>
      artifact(path.replace(PLUGIN_FOLDER.managed, 'files/plugin'), bytes),
    ),
  ]
  return {
    files: [
      artifact(`${NAME}.yml`, playbook),
      ...role.map((file) => ({ ...file, path: `roles/${NAME}/${file.path}` })),
    ],
    deliveries: Object.values(SYSTEMS).map((platform) => dropInDelivery(request, platform)),
    steps: filled(steps),
  }
}
