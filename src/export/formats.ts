import type { Rendering } from './rendering.ts'
import type { Format, Request } from './request.ts'

interface FormatRow {
  /** A drop-in joins the policy that is there. Any other source replaces or hides it. */
  carrier: 'drop-in' | 'whole policy'
  load: () => Promise<{ render: (request: Request) => Promise<Rendering> }>
}

export const FORMATS: Record<Format, FormatRow> = {
  script: { carrier: 'drop-in', load: () => import('./formats/script.ts') },
  intune: { carrier: 'drop-in', load: () => import('./formats/intune.ts') },
  deb: { carrier: 'drop-in', load: () => import('./formats/deb.ts') },
  rpm: { carrier: 'drop-in', load: () => import('./formats/rpm.ts') },
  ansible: { carrier: 'drop-in', load: () => import('./formats/ansible.ts') },
  mobileconfig: { carrier: 'whole policy', load: () => import('./formats/mobileconfig.ts') },
  plist: { carrier: 'whole policy', load: () => import('./formats/plist.ts') },
  reg: { carrier: 'whole policy', load: () => import('./formats/reg.ts') },
  server: { carrier: 'whole policy', load: () => import('./formats/server.ts') },
}
