import { linux } from '../../../platforms/linux.ts'
import steps from '../../../templates/export/pages/rpm.md?raw'
import spec from '../../../templates/export/rpm/carryover.spec?raw'
import clear from '../../../templates/export/rpm/clear.lua?raw'
import { DROP_IN_FOLDER, layoutOf } from '../../policy/places.ts'
import { isCarryover } from '../../product/plugin.ts'
import { dropInDelivery } from '../delivery.ts'
import { dropInFile, filledFor } from '../render/install.ts'
import { buildNatively, packageFiles, packageSlots } from '../render/native-build.ts'
import { checkScript } from '../render/shell-scripts.ts'
import { artifact, below, type Rendering } from '../rendering.ts'
import type { PluginRequest } from '../request.ts'

/** Bytes inside a Lua string. All but the plainest are escapes, so that neither Lua nor rpm's macros act on them. */
const luaText = (bytes: Uint8Array): string =>
  Buffer.from(bytes)
    .toString('latin1')
    .replace(/[^\w @:,./-]/g, (character) => `\\${String(character.charCodeAt(0)).padStart(3, '0')}`)

/** Keeps the host, the clock and the distribution's habits out of the package. */
const macrosFor = (folder: string, name: string): Record<string, string> => ({
  _topdir: folder,
  _builddir: `${folder}/build`,
  _sourcedir: folder,
  _rpmdir: folder,
  _tmppath: folder,
  _dbpath: `${folder}/database`,
  _rpmfilename: name,
  _buildhost: 'localhost',
  _binary_payload: 'w9.gzdio',
  _binary_filedigest_algorithm: '8',
  __os_install_post: '%{nil}',
  // A plugin may carry programs.
  _binaries_in_noarch_packages_terminate_build: '0',
  _build_id_links: 'none',
  use_source_date_epoch_as_buildtime: '1',
  clamp_mtime_to_source_date_epoch: '1',
})

export async function render(request: PluginRequest): Promise<Rendering> {
  const { plugin } = request
  const slots = packageSlots(request)
  const name = `${plugin.slug}-${slots.packageVersion}-${slots.revision}.noarch.rpm`
  const specText = filledFor(request, spec, {
    ...slots,
    license: isCarryover(plugin) ? 'MIT' : 'Unspecified',
    staged: `${slots.folder}/${DROP_IN_FOLDER}/.${plugin.slug}.rpm.tmp`,
    clear: clear.trimEnd(),
    pluginFolderPattern: layoutOf(plugin).pluginFolder.managed.replaceAll('-', '%%-'),
    ownFiles: packageFiles(request)
      .map(({ path }) => `  ["/${luaText(Buffer.from(path))}"] = true,`)
      .join('\n'),
    dropInContent: luaText(dropInFile(request, linux).after),
  })
  const bytes = await buildNatively({
    program: 'rpmbuild',
    fix: 'It comes from "dnf install rpm-build", "apt-get install rpm" or "brew install rpm".',
    inputs: [artifact('package.spec', specText), ...below('tree/', packageFiles(request))],
    args: (folder) => [
      ...Object.entries(macrosFor(folder, name)).flatMap(([macro, value]) => ['--define', `${macro} ${value}`]),
      ...['--quiet', '--nodeps', '--target', 'noarch-linux', '-bb', 'package.spec'],
    ],
    output: name,
  })
  return {
    files: [artifact(name, bytes), await checkScript(request)],
    deliveries: [dropInDelivery(request, linux)],
    steps: filledFor(request, steps, { name }),
  }
}
