import { joined } from '../../policy/refusals.ts'
import { type Check, fail, pass, unknown } from '../check.ts'

export const allowed: Check = {
  id: 'allowed',
  isForecast: true,
  run({ diagnosis, standing, probe }) {
    if (diagnosis.helperPlace && probe?.verdict !== 'reaches')
      return unknown('Whether the policy helper allows the plugin is unknown.')
    // With nothing installed yet, what matters is what would stop the install.
    const trouble = joined(standing.source ? standing.blockers : diagnosis.blockers)
    return trouble && !diagnosis.helperPlace ? fail(trouble) : pass('No setting blocks the plugin.')
  },
}
