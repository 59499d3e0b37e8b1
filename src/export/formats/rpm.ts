import { linux } from '../../../platforms/linux.ts'
import steps from '../../../templates/export/pages/rpm.md?raw'
import spec from '../../../templates/export/rpm/carryover.spec?raw'
import { DROP_IN, DROP_IN_FOLDER } from '../../plan/layout.ts'
import { NAME, VERSION } from '../../product/identity.ts'
import { dropInDelivery, dropInOf, installPlan, writesOf } from '../plans.ts'
import { buildNatively } from '../render/native-build.ts'
import { checkScript } from '../render/shell-scripts.ts'
import { filled, SHARED_SUBFOLDERS } from '../render/slots.ts'
import { artifact, type Rendering } from '../rendering.ts'
import type { Request } from '../request.ts'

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
  use_source_date_epoch_as_buildtime: '1',
  clamp_mtime_to_source_date_epoch: '1',
})

export async function render(request: Request): Promise<Rendering> {
  const plan = installPlan(request, linux)
  const name = `${NAME}-${VERSION}-${request.revision}.noarch.rpm`
  const sharedFolders = [...SHARED_SUBFOLDERS.map((shared) => `${plan.folder}/${shared}`), plan.folder]
  const specText = filled(spec, {
    revision: String(request.revision),
    folder: plan.folder,
    dropInPath: `${plan.folder}/${DROP_IN}`,
    staged: `${plan.folder}/${DROP_IN_FOLDER}/.${NAME}.rpm.tmp`,
    dropInContent: luaText(dropInOf(plan)),
    sharedFolders: sharedFolders.map((path) => `"${path}"`).join(', '),
  })
  const bytes = await buildNatively({
    program: 'rpmbuild',
    fix: 'It comes from "dnf install rpm-build", "apt-get install rpm" or "brew install rpm".',
    inputs: [
      artifact('package.spec', specText),
      ...writesOf(plan).map(({ path, bytes }) => artifact(`tree${plan.folder}/${path}`, bytes)),
    ],
    args: (folder) => [
      ...Object.entries(macrosFor(folder, name)).flatMap(([macro, value]) => ['--define', `${macro} ${value}`]),
      ...['--quiet', '--nodeps', '--target', 'noarch-linux', '-bb', 'package.spec'],
    ],
    output: name,
  })
  return {
    files: [artifact(name, bytes), await checkScript(request)],
    deliveries: [dropInDelivery(request, linux)],
    steps: filled(steps, { name }),
  }
}
