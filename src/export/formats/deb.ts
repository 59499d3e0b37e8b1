import { createHash } from 'node:crypto'
import { linux } from '../../../platforms/linux.ts'
import control from '../../../templates/export/deb/control?raw'
import postinst from '../../../templates/export/deb/postinst?raw'
import postrm from '../../../templates/export/deb/postrm?raw'
import preinst from '../../../templates/export/deb/preinst?raw'
import prerm from '../../../templates/export/deb/prerm?raw'
import steps from '../../../templates/export/pages/deb.md?raw'
import named from '../../../templates/export/sh/named.sh?raw'
import { dropInDelivery } from '../delivery.ts'
import { filledFor } from '../render/install.ts'
import { buildNatively, packageFiles, packageSlots } from '../render/native-build.ts'
import { checkScript, fileNameWords, refuseDowngrade } from '../render/shell-scripts.ts'
import { type Artifact, artifact, below, type Rendering } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'

/** The package's tree: its files, and the `DEBIAN` folder that describes them. */
function treeOf(request: PluginRequest): Artifact[] {
  const files = packageFiles(request)
  const slots = {
    ...packageSlots(request),
    kilobytes: String(files.reduce((sum, { bytes }) => sum + Math.ceil(bytes.length / 1024), 0)),
    fileNames: fileNameWords(request),
    isNamed: filledFor(request, named),
    refuseDowngrade: refuseDowngrade(request),
  }
  const sums = files.map(({ path, bytes }) => `${createHash('md5').update(bytes).digest('hex')}  ${path}\n`)
  const scripts = Object.entries({ preinst, postinst, prerm, postrm })
  return [
    ...files,
    artifact('DEBIAN/control', filledFor(request, control, slots)),
    artifact('DEBIAN/md5sums', sums.join('')),
    ...scripts.map(([name, template]) => artifact(`DEBIAN/${name}`, filledFor(request, template, slots), 0o755)),
  ]
}

export async function render(request: PluginRequest): Promise<Rendering> {
  const { packageVersion, revision } = packageSlots(request)
  const name = `${request.plugin.slug}_${packageVersion}-${revision}_all.deb`
  const bytes = await buildNatively({
    program: 'dpkg-deb',
    fix: 'It comes with dpkg 1.19 or later: on Debian and Ubuntu already, or from "dnf install dpkg" or "brew install dpkg".',
    inputs: below('tree/', treeOf(request)),
    args: () => ['--root-owner-group', '-Zgzip', '--build', 'tree', name],
    output: name,
  })
  return {
    files: [artifact(name, bytes), await checkScript(request)],
    deliveries: [dropInDelivery(request, linux)],
    steps: filledFor(request, steps, { name }),
  }
}
