// What each format takes from the plans that setup uses.

import type { Platform } from '../../platforms/platform.ts'
import type { MarketplaceSource } from '../plan/entries.ts'
import { fleetPlan, pathBelow } from '../plan/fleet.ts'
import { DROP_IN, PLUGIN_FOLDER } from '../plan/layout.ts'
import { fileChanges, type Plan } from '../plan/plan.ts'
import { decode } from '../shared/decode.ts'
import type { Delivery } from './rendering.ts'
import type { Request } from './request.ts'

/** `plugin` is for the companion of a profile or a registry value, which carries the policy itself. */
export type Cargo = 'plugin' | 'plugin and drop-in'

export function installPlan(request: Request, platform: Platform, cargo: Cargo = 'plugin and drop-in'): Plan {
  const { plugin, options, format } = request
  const plan = fleetPlan({ folder: platform.managedFolder, plugin, options, installedBy: format })
  return cargo === 'plugin' ? { ...plan, changes: plan.changes.filter(({ path }) => path !== DROP_IN) } : plan
}

/** The files that a plan writes, in its order. */
export const writesOf = (plan: Plan): { path: string; bytes: Uint8Array }[] =>
  fileChanges(plan).flatMap(({ path, after }) => (after ? [{ path, bytes: after }] : []))

export const dropInOf = (plan: Plan): Uint8Array =>
  writesOf(plan).find(({ path }) => path === DROP_IN)?.bytes ?? new Uint8Array()

export const folderSource = ({ managedFolder }: Platform): MarketplaceSource => ({
  source: 'directory',
  path: pathBelow(managedFolder, PLUGIN_FOLDER.managed),
})

export function dropInDelivery(request: Request, platform: Platform): Delivery {
  return {
    audience: platform.title,
    place: pathBelow(platform.managedFolder, DROP_IN),
    source: folderSource(platform),
    before: null,
    after: JSON.parse(decode(dropInOf(installPlan(request, platform)))),
  }
}
