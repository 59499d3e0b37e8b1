import { type MarketplaceSource, withEntries } from '../plan/entries.ts'
import type { Delivery } from './rendering.ts'
import type { Request } from './request.ts'

/** The whole policy, for a source that replaces or hides what is there: the existing keys, and ours. */
export function replacement(request: Request, audience: string, place: string, source: MarketplaceSource): Delivery {
  const { existing, options } = request
  const after = withEntries(existing?.settings ?? {}, { plugin: request.plugin, source, options }, existing?.name)
  return { audience, place, source, before: existing?.settings ?? null, after }
}
