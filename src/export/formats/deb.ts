import { createHash } from 'node:crypto'
import { linux } from '../../../platforms/linux.ts'
import control from '../../../templates/export/deb/control?raw'
import postinst from '../../../templates/export/deb/postinst?raw'
import postrm from '../../../templates/export/deb/postrm?raw'
import preinst from '../../../templates/export/deb/preinst?raw'
import prerm from '../../../templates/export/deb/prerm?raw'
import steps from '../../../templates/export/pages/deb.md?raw'
import { DROP_IN } from '../../plan/layout.ts'
import { NAME, VERSION } from '../../product/identity.ts'
import { dropInDelivery, installPlan, writesOf } from '../plans.ts'
import { buildNatively } from '../render/native-build.ts'
import { checkScript } from '../render/shell-scripts.ts'
import { filled } from '../render/slots.ts'
import { type Artifact, artifact, type Rendering } from '../rendering.ts'
import type { Request } from '../request.ts'

/** The package's tree: its files, and the `DEBIAN` folder that describes them. */
function treeOf(request: Request): Artifact[] {
  const plan = installPlan(request, linux)
  const files = writesOf(plan).map(({ path, bytes }) => artifact(`${plan.folder.slice(1)}/${path}`, bytes))
  const slots = {
    revision: String(request.revision),
    kilobytes: String(files.reduce((sum, { bytes }) => sum + Math.ceil(bytes.length / 1024), 0)),
    folder: plan.folder,
    dropInPath: `${plan.folder}/${DROP_IN}`,
  }
  const sums = files.map(({ path, bytes }) => `${createHash('md5').update(bytes).digest('hex')}  ${path}\n`)
  const scripts = Object.entries({ preinst, postinst, prerm, postrm })
  return [
    ...files,
    artifact('DEBIAN/control', filled(control, slots)),
    artifact('DEBIAN/md5sums', sums.join('')),
    ...scripts.map(([name, template]) => artifact(`DEBIAN/${name}`, filled(template, slots), 0o755)),
  ]
}

export async function render(request: Request): Promise<Rendering> {
  const name = `${NAME}_${VERSION}-${request.revision}_all.deb`
  const bytes = await buildNatively({
    program: 'dpkg-deb',
    fix: 'It comes with dpkg 1.19 or later: on Debian and Ubuntu already, or from "dnf install dpkg" or "brew install dpkg".',
    inputs: treeOf(request).map((file) => ({ ...file, path: `tree/${file.path}` })),
    args: () => ['--root-owner-group', '-Zgzip', '--build', 'tree', name],
    output: name,
  })
  return {
    files: [artifact(name, bytes), await checkScript(request)],
    deliveries: [dropInDelivery(request, linux)],
    steps: filled(steps, { name }),
  }
}
