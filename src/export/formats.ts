import { PREFERENCE_DOMAIN } from '../../platforms/macos.ts'
import { MANAGED_FILE } from '../policy/places.ts'
import type { Rendering } from './rendering.ts'
import type { ExportRequest, Format, PluginRequest } from './request.ts'

type Loader<Given> = () => Promise<{ render: (request: Given) => Promise<Rendering> }>

/** A drop-in joins the policy that is there, one for each plugin. Any other source replaces or hides that policy. */
type FormatRow =
  | { carrier: 'drop-in'; load: Loader<PluginRequest> }
  | { carrier: 'whole policy'; policyFile: string; load: Loader<ExportRequest> }

const dropIn = (load: Loader<PluginRequest>): FormatRow => ({ carrier: 'drop-in', load })
const whole = (policyFile: string, load: Loader<ExportRequest>): FormatRow => ({
  carrier: 'whole policy',
  policyFile,
  load,
})

export const FORMATS: Record<Format, FormatRow> = {
  script: dropIn(() => import('./formats/script.ts')),
  intune: dropIn(() => import('./formats/intune.ts')),
  deb: dropIn(() => import('./formats/deb.ts')),
  rpm: dropIn(() => import('./formats/rpm.ts')),
  ansible: dropIn(() => import('./formats/ansible.ts')),
  mobileconfig: whole(`${PREFERENCE_DOMAIN}.mobileconfig`, () => import('./formats/mobileconfig.ts')),
  plist: whole(`${PREFERENCE_DOMAIN}.plist`, () => import('./formats/plist.ts')),
  reg: whole('ClaudeCode.reg', () => import('./formats/reg.ts')),
  server: whole(MANAGED_FILE, () => import('./formats/server.ts')),
}

export const isPackage = (format: Format): boolean => format === 'deb' || format === 'rpm'

/** Why a format cannot be told to downgrade, as the end of a sentence that starts with the flag or the key. */
export const DOWNGRADE_FAULTS: Partial<Record<Format, string>> = {
  rpm: 'has no effect on an rpm. Install it with "rpm -U --oldpackage".',
  server: 'has no effect on "server", where machines follow the branch.',
}
